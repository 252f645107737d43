import { foldForMatching } from "../names.ts";
import { isUnspaced, type ProseWord, splitWords, wordSet } from "./words.ts";

export const SUBJECTS = wordSet("i you he she it we they");
export const POSSESSIVES = wordSet("my your his her its our their");
export const ARTICLES = wordSet("a an the");
export const PREPOSITIONS = wordSet(`about above across after against along among around at before
  behind below beneath beside between beyond by down for from in inside into like near of off on onto
  out outside over past through to toward towards under up upon with within without`);
export const CONJUNCTIONS =
  wordSet(`and but or nor so yet as because if though although unless until
  when while`);
export const AUXILIARIES = wordSet(`am is are was were be been being do does did have has had can
  could may might must shall should will would`);

const ENGLISH = [SUBJECTS, POSSESSIVES, ARTICLES, PREPOSITIONS, CONJUNCTIONS, AUXILIARIES];

/** For each known language, the words that name no detail: function words and common verbs. */
const PLAIN_WORDS = {
  en: wordSet(`${ENGLISH.flatMap((words) => [...words]).join(" ")}
    me him us them mine yours hers myself yourself himself herself itself themselves this that these
    those who whom whose which what where why how there here then than now not no yes all any both
    each every few many more most much some such other another own same one two three first last next
    only just even still again once too very quite rather almost already always never ever enough else
    away back forward aside together instead perhaps maybe well little less half long since whether
    something nothing anything everything someone anyone everyone thing way time moment side
    say said ask tell told add reply replies answer speak spoke go goes going gone went come came
    get got give gave given take took taken make made put set let keep kept hold held look see saw
    seen watch know knew known think thought feel felt seem want need try tries turn move stand stood
    sit sat walk step leave left find found begin began start stop wait pull push reach open close
    run ran fall fell rise rose bring brought hear heard lay lie meet met draw drew catch caught lift
    pick drop pass`),
  es: wordSet(`el la los las un una unos unas de del al a en con sin por para sobre entre hacia hasta
    desde contra tras bajo y e o ni pero que como cuando mientras donde porque si no sí ya más muy
    tan también aún todavía solo luego después antes entonces yo tú él ella ellos ellas me te se le
    les lo nos mi tu su sus mis este esta ese esa eso esto todo toda todos cada otro otra algo nada
    vez momento es era fue son eran ser está estaba están hay ha había tiene tenía hace hizo dice
    dijo mira miró va puede podía sabe parece parecía vuelve volvió`),
  fr: wordSet(`le la les un une des du de au aux à en dans sur sous avec sans pour par vers chez entre
    contre et ou mais que qui dont où comme quand si ne pas plus très encore déjà puis alors avant
    après je tu il elle on nous vous ils elles me te se lui leur leurs y mon ma mes ton ta son sa ses
    ce cet cette ces tout toute tous rien autre même peu bien fois moment instant est était sont
    étaient être a avait ont fait fit dit va peut semble semblait regarde regarda prend prit`),
  de: wordSet(`der die das den dem des ein eine einen einem einer eines und oder aber als wie wenn dass
    weil während in im an am auf aus bei mit nach von vom vor zu zum zur über unter durch für gegen
    ohne um ich du er sie es wir ihr ihn ihm ihnen mich mir dich dir sich sein seine seinen seinem
    seiner ihre ihren ihrem ihrer mein meine diese dieser nicht kein keine noch nur schon auch dann
    doch so sehr wieder mehr etwas nichts alles zurück hier da moment ist war sind waren hat hatte
    haben wird wurde kann konnte sagt sagte fragt fragte sieht sah geht ging kommt kam steht stand`),
  zh: wordSet(`的 了 着 著 在 是 我 你 他 她 它 和 也 都 就 不 把 被 又 还 有 一 这 那 上 下 里 中 地 得 到 向 说 看
    我的 你的 他的 她的 我们 你们 他们 她们 自己 一个 一下 一些 一样 一声 这个 那个 这样 那样 什么 没有 不是 只是 还是 就是
    已经 然后 但是 可是 因为 所以 如果 似乎 仿佛 时候 现在 知道 觉得 看着 说道 开始 起来 出来 下来 可以 轻轻 微微 缓缓`),
  ja: wordSet(`の は が を に へ と で も や た て だ し い な から まで 彼 彼女 私 僕 俺 自分 少し 一度 一瞬 言う 言っ
    見る 見て 見た 思う 思っ`),
};

export type KnownLanguage = keyof typeof PLAIN_WORDS;

export const isKnownLanguage = (code: string): boolean => code in PLAIN_WORDS;

/** Whether a word names no detail in some known language. */
export const isPlainWord = (key: string): boolean =>
  Object.values(PLAIN_WORDS).some((words) => words.has(key));

/** The language, if it is a known one: ordinary prose is at least a quarter plain words. */
export function languageOf(words: readonly ProseWord[]): KnownLanguage | undefined {
  let best: KnownLanguage | undefined;
  let most = words.length / 4;
  const keys = words.map(({ key }) => withoutContractions(key));
  for (const language of Object.keys(PLAIN_WORDS) as KnownLanguage[]) {
    const count = keys.filter((key) => PLAIN_WORDS[language].has(key)).length;
    if (count > most) [best, most] = [language, count];
  }
  return best;
}

/** A word without what an apostrophe joins to it: `Mara's`, `didn't`, `l'eau`. */
export function withoutContractions(key: string): string {
  return key.replace(/^(?:[cdjlmnst]|qu)'|n't$|'(?:s|d|m|ll|re|ve)$/g, "");
}

/** Returns a test for whether a word is part of one of the names, whatever its case and accents. */
export function nameMatcher(names: readonly string[]): (key: string) => boolean {
  const folded = new Set(
    names.flatMap(splitWords).map(({ key }) => foldForMatching(withoutContractions(key))),
  );
  // The segmenter may cut an unspaced name differently inside a sentence.
  const unspaced = names.filter(isUnspaced);
  return (key) => {
    const word = withoutContractions(key);
    if (/^[a-z]*$/.test(word)) return folded.has(word);
    const overlaps = (name: string) => name.includes(word) || word.includes(name);
    return folded.has(foldForMatching(word)) || unspaced.some(overlaps);
  };
}

/** Whether a word is no function word or common verb. In an unknown language, its length tells. */
export function isContentWord(key: string, language: KnownLanguage | undefined): boolean {
  const word = withoutContractions(key);
  if (/^[\d\p{sc=Hiragana}]+$/u.test(word) || key.endsWith("n't")) return false;
  if (!language) return word.length >= (isUnspaced(word) ? 2 : 5);
  const plain = PLAIN_WORDS[language];
  if (plain.has(word) || (word.length < 3 && !isUnspaced(word))) return false;
  return language !== "en" || !englishRoots(word).some((root) => plain.has(root));
}

/** What an English word may be a form of: "taking" of "tak" or "take", "stepped" of "step". */
function englishRoots(word: string): string[] {
  if (word.endsWith("s")) return [word.slice(0, -1), word.replace(/(?<=[hs])es$/, "")];
  const root = word.replace(/(?<=.{2})(?:ed|ing)$/, "");
  return root === word ? [] : [root, `${root}e`, root.replace(/(.)\1$/, "$1")];
}
