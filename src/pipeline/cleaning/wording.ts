import { foldForMatching } from "../../story/names.ts";
import { narrationOf } from "../../story/prose/narration.ts";
import { textInSpan } from "../../story/prose/span.ts";
import { straightenApostrophes } from "../../story/prose/words.ts";

/** A pattern for any of the whole `words`, or of the `unspaced` ones, which may touch other letters. */
export function anyWordOf(words: string, unspaced: string): string {
  const either = (list: string) => list.trim().split(/\s+/).join("|");
  return String.raw`(?:(?<![\p{L}\p{M}])(?:${either(words)})(?![\p{L}\p{M}])|${either(unspaced)})`;
}

/** First-person words, except those like "ma" and "mine" that differ in another language. */
const FIRST_PERSON = new RegExp(
  anyWordOf(
    String.raw`^i i'(?:m|ll|ve|d) me my myself we us our let's ich mich mir mein\p{L}{0,2} wir uns je j
    moi mon mes nous yo mi mis conmigo io mio eu meu minha ik mijn mnie mój moja
    я меня мне мной мой моя моё мои мою мы мене мені мій أنا אני मैं 나는 내가 저는 제가`,
    "我 私 僕 俺 わたし",
  ),
  "iu",
);
/** "I" is matched apart: in lower case it is Italian or Polish, and with no word after it a numeral. */
const ENGLISH_I = /\bI \p{L}/u;

const SECOND_PERSON = new RegExp(
  anyWordOf(
    String.raw`you your yours yourself du dich dir dein\p{L}{0,2} euch tu te toi ton ta tes vous votre vos
    tú tus ti tuo tua tuoi tue teu você seu sua jij jouw ty twój twoj\p{L} cię
    ты тебя тебе тво\p{L}{1,3} вы вас ваш\p{L}{0,2} ти тві\p{L} أنت אתה तुम\p{L}* आप`,
    "你 您 あなた 君[のはがに] お前 당신 너[의는를]",
  ),
  "iu",
);

/** What people say to each other, and narration does not. */
const CONVERSATION = new RegExp(
  [
    "^(?:yes|no|oh|ah|well|ok|okay|fine|sorry|hello|hi|hey|wait|ja|nein|oui|non|sí|да|нет) ?[,.!]",
    "\\b(?:thank|thanks(?! to)|please|danke|merci|gracias|grazie)\\b|спасибо|谢谢|你好|ありがとう",
    "^you(?:'re| are) (?:an? |so |right|wrong|lying|mad|crazy|insane|kidding|joking|welcome)",
    "^you(?:'ll| will| won't| should| must be| can't be| lied| said| promised| never|'d better)",
    "^you \\S+!|^(?:see|damn|curse|bless) you",
  ].join("|"),
  "i",
);
const GAME_MASTERS_QUESTION =
  /\b(?:what|how) (?:do|will) you (?:do|respond|react)\b|\byour turn\b/i;

const OPENS_SPEECH = /^[\s\p{Cf}*_]*["“„«»「『‘]/u;
const FIRST_SENTENCE = /^[^.!?。！？؟]*.?/;
const LETTER_WORDS = new RegExp(
  anyWordOf("letter note message telegram scroll brief lettre carta lettera письмо", "手紙 信"),
  "iu",
);

/** The text outside quotes, from its first word on. */
const unquoted = (text: string): string =>
  straightenApostrophes(
    narrationOf(text)
      .map((span) => textInSpan(text, span))
      .join(" "),
  ).replace(/^[^\p{L}\p{N}]+/u, "");

/** Whether the text can only be someone's own words: it is in quotes, or in the first person. */
export function isOwnWords(text: string): boolean {
  const words = unquoted(text);
  return OPENS_SPEECH.test(text) || FIRST_PERSON.test(words) || ENGLISH_I.test(words);
}

export function isConversation(text: string): boolean {
  const words = unquoted(text);
  const asks = /[?？؟]$/.test(FIRST_SENTENCE.exec(words)?.[0] ?? "");
  return CONVERSATION.test(words) || (asks && !GAME_MASTERS_QUESTION.test(words));
}

export const hasGameTerms = (text: string): boolean =>
  /\d ?\/ ?\d|\b(?:HP|MP|XP|AC|DC)\b|\d (?:\w+ )?damage|^\d+ ?[(—–]|^roll |\bto roll\b|^make an? [\w ]{0,30}(?:check|save|saving throw)\b/i.test(
    text,
  );

/** A game master says "I" and "me" too, when asking for dice. */
export const callsForRoll = (text: string): boolean =>
  /(?:\bgive me|(?<!\bdo )\bI(?:'ll)? need) an? [\w ]{0,30}(?:check|save|saving throw|roll)\b|\bplease roll\b/i.test(
    unquoted(text),
  );

/** Whether a quote is given to someone unnamed, as in `"Papers," the guard says`. */
export const quotesBystander = (text: string): boolean =>
  /^["“][^"”]*["”] (?:the|an?) \p{L}/u.test(text);

export const asksForRepeat = (text: string): boolean =>
  /\b(?:repeat|recite|remind (?:me|us))\b|\b(?:say|read|sing|tell|what)\b.{0,40}\b(?:again|once more)\b/i.test(
    text,
  );

export const mentionsYou = (text: string): boolean => SECOND_PERSON.test(unquoted(text));

/** Whether text narrates to "you", as "The arrow hits you" does and "Nice to meet you" does not. */
export function opensAboutYou(text: string): boolean {
  const sentence = FIRST_SENTENCE.exec(unquoted(text))?.[0] ?? "";
  if (/^\s*\*[^*]/.test(text)) return sentence.search(SECOND_PERSON) === 0;
  const narrates = /^(?:\p{Ll}|(?:The|An?) )/u.test(sentence);
  return SECOND_PERSON.test(narrates ? sentence : sentence.split(" ", 2).join(" "));
}

export const mentionsLetter = (text: string): boolean => LETTER_WORDS.test(text);

/** Words alone, with a space around each, so that a quote matches whatever its punctuation. */
export const bareWords = (text: string): string =>
  ` ${foldForMatching(text)
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu, " $& ")
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, " ")
    .trim()} `;
