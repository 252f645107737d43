import type { Sentence } from "./sentences.ts";
import { type KnownLanguage, withoutContractions } from "./vocabulary.ts";
import { straightenApostrophes, wordSet } from "./words.ts";

/** "I" and "my" in the languages that can be recognised. Some are other words elsewhere. */
const SELF_IN: Partial<Record<KnownLanguage, RegExp>> = {
  // After a capitalised word, "I" is a number, as in "Henry I".
  en: /(?<!\p{Lu}\p{L}+ )\bI\b(?!\.)|\b(?:me|[Mm]y|myself)\b/u,
  es: /(?<!\p{L})(?:yo|me|mis?|conmigo|soy|estoy|tengo)(?!\p{L})/iu,
  fr: /(?<!\p{L})(?:[jm]'|(?:je|me|moi|mon|ma|mes)(?!\p{L}))/iu,
  zh: /(?<![自忘敌敵])我(?!行我素|素)/u,
};

/** "I" and "my" where they can be nothing else. */
const SELF = wordSet(`ich mich mein meine meinen meinem ik mijn meu minha mnie mój tôi
  я меня мне мой моя мене мені εγώ אני أنا मैं मुझे मेरा 내가 저는 제가 ฉัน`);

/**
 * "I" and "my" that only their case or place tells from other words: Mia, Mio and Saya are names,
 * 나는 also means "flying", and 私 and 僕 are "private" and "servant" in Chinese.
 */
const SELF_BY_PLACE =
  /(?<!\p{L})(?:mi[ao]|saya)(?!\p{L})|^나는 |(?<!\p{sc=Han})[私僕俺](?=\p{sc=Hiragana})/u;

/** A model's own "I cannot" or "I am sorry". A summary tells of those in the third person. */
const DECLINING = [
  "i(?: \\p{L}+)? (?:can't|cannot|can not|won't|will not|apologi[sz]e|(?:must|have to|need to) decline)",
  "i(?:'d| would) (?:rather|prefer) not|^i'm afraid|^as an ai",
  "i(?:'m| am)(?: \\p{L}+)? (?:sorry|unable|not able|not going|not comfortable)",
  "i (?:don't|do not) feel comfortable|^(?:sorry|apologies),",
  // A summary too may open with "Unable to sleep, Ana…".
  "^unable to (?:summari[sz]e|comply|assist|process|provide|generate|fulfill?)",
  "^(?:this|that|the|your) (?:content|request) (?:violates|cannot|can't|was blocked|(?:is|goes) against)",
  "lo siento|no puedo|não posso|desculpe|non posso|mi dispiace|nu pot să|je ne (?:peux|vais)|je suis désolée?",
  "(?:ich kann|kann ich|ik kan|kan ik|jag kan|kan jag)(?: \\p{L}+){0,9} (?:nicht|keine?|niet|geen|inte)",
  "tut mir leid|nie mogę|nemohu|не могу|не можу|δεν μπορώ|en voi|üzgünüm",
  "(?:özetley|ed|ver|üret)emem|(?:yap|yaz|ol|oluştur|sağlay|çıkar)amam",
  "saya tidak (?:bisa|dapat)|tôi không thể|لا أستطيع|لا يمكنني|متأسفم|אינני יכול|אני לא יכול|मुझे खेद",
  "मैं(?: \\S+){0,20} सकत[ाी]|죄송(?:하지만|합니다)",
].join("|");
const DECLINING_UNSPACED =
  "^(?:很|非常)?(?:抱歉|对不起|對不起)|(?<![自忘])我(?:无法|無法|不能)|申し訳(?:ありません|ございません)|(?:要約|手伝|対応|応え|作成|提供).{0,20}できません。|いたしかねます|^ขออภัย|ฉันไม่สามารถ";
const DECLINES = new RegExp(`(?<!\\p{L})(?:${DECLINING})(?!\\p{L})|${DECLINING_UNSPACED}`, "iu");

export const declines = ({ text }: Sentence): boolean => DECLINES.test(straightenApostrophes(text));

/** Whether a sentence is in the first person. Names are passed over, since one may be Mich. */
export function speaksOfSelf(
  { text, words }: Sentence,
  language: KnownLanguage | undefined,
  isName: (key: string) => boolean,
): boolean {
  if (language && SELF_IN[language]?.test(straightenApostrophes(text))) return true;
  return SELF_BY_PLACE.test(text) || words.some(({ key }) => SELF.has(key) && !isName(key));
}

const YOU = wordSet("you your tú te tu toi vous du dich dir ты тебя тебе вы 你");

/** Whether a sentence asks, exclaims, or calls someone by name: "You are late, Ana." */
export function speaksToSomeone({ text, words }: Sentence, isName: (key: string) => boolean) {
  if (/[?!？！؟][^\p{L}\p{N}]*$/u.test(text)) return true;
  const called = [/^(\p{L}+)[,，]/u, /[,，] ?(\p{L}+)[.。]$/u].map(
    (place) => place.exec(text)?.[1],
  );
  return (
    called.some((word) => word !== undefined && isName(word.toLowerCase())) &&
    words.some(({ key }) => YOU.has(withoutContractions(key)))
  );
}
