import fc from "fast-check";
import { expect, test } from "vitest";
import { findAddressed } from "../../src/story/addressing.ts";

const cast = [
  ["Brask"],
  ["Odile", "Dilly"],
  ["Captain Zoë Vane"],
  ["Tom Vane"],
  ["The Ferryman"],
  ["Ann"],
  ["Will"],
  ["Rose"],
  ["Mirel the Bold"],
  ["Одиль"],
  ["Νίκος"],
  ["明"],
  ["山田 太郎"],
  ["アン"],
  ["さくら"],
  ["สมชาย"],
  ["민수"],
  ["C-3 (spare)", ""],
].map((names) => ({ names }));
const addressed = (text, members = cast) => findAddressed(text, members).map((m) => m.names[0]);

test.each([
  ["Brask, can we trust Odile?", ["Brask"]],
  ["Can we trust Odile, Brask?", ["Brask"]],
  ["Brask and Odile, come here", ["Brask", "Odile"]],
  ["Come here, Odile and Brask!", ["Odile", "Brask"]],
  ["Ann, Brask, and Odile: sit.", ["Ann", "Brask", "Odile"]],
  ["Brask, Odile is lying", ["Brask"]],
  ["Odile lied, Brask, and you know it", ["Brask"]],
  ["Odile lied @brask did you know", ["Brask"]],
  ["hey brask can we trust odile", ["Brask"]],
  ["Odile is gone. Thank you Brask.", ["Brask"]],
  ['*glances at Odile* "Brask?"', ["Brask"]],
  ["*glances at Odile* **Brask**, a word", ["Brask"]],
  ['Brask, who is "Odile"? Is it *Ann*?', ["Brask"]],
  ["Odile left, Captain Zoe.", ["Captain Zoë Vane"]],
  ["I saw Odile, Ann, and Brask.", ["Odile", "Ann", "Brask"]],
  ["I hand Odile's key to BRASK and hug Dilly", ["Odile", "Brask"]],
  ["Ｂｒａｓｋ！", ["Brask"]],
  ["ask tom vane", ["Tom Vane"]],
  ["Ferryman, row", ["The Ferryman"]],
  ["I pay the ferryman", ["The Ferryman"]],
  ["I ask Will about Rose", ["Will", "Rose"]],
  ["will, where is Brask?", ["Will"]],
  ["Will you ask Brask?", ["Brask"]],
  ["где ОДИЛЬ", ["Одиль"]],
  ["ΝΙΚΟΣ!", ["Νίκος"]],
  ["明，你相信太郎吗？", ["明"]],
  ["山田太郎はどこ", ["山田 太郎"]],
  ["さくらちゃん、アンを見た？", ["さくら"]],
  ["我相信Brask的话", ["Brask"]],
  ["ฉันเห็นสมชายที่ตลาด", ["สมชาย"]],
  ["민수야 Brask 어디 있어?", ["민수"]],
  ["민수는 어디 있어?", ["민수"]],
  ["wake c-3 (spare)", ["C-3 (spare)"]],
])("%j addresses %j", (text, names) => {
  expect(addressed(text)).toEqual(names);
});

test.each([
  "",
  "The captain is a Vane.",
  "Anna planned it with Mary-Ann",
  "I will pick a rose, a bold one. A rose!",
  "明天见",
  "アンケートです",
])("%j addresses nobody", (text) => {
  expect(addressed(text)).toEqual([]);
});

test("a whole name beats the same word in a longer one", () => {
  const members = [{ names: ["Ana Voss"] }, { names: ["Ana"] }];
  expect(addressed("Ana, wait", members)).toEqual(["Ana"]);
  expect(addressed("Ana Voss, wait", members)).toEqual(["Ana Voss"]);
});

test("a call outweighs any talk of others", () => {
  const word = fc.constantFrom("Odile", "ann", "and", "will", "rose", "the", "saw", "Tom", "山田");
  fc.assert(
    fc.property(fc.array(word, { maxLength: 30 }), (words) => {
      const talk = `they say ${words.join(" ")} left`;
      expect(addressed(`Brask, ${talk}`)).toEqual(["Brask"]);
      expect(addressed(`${talk}, Brask.`)).toEqual(["Brask"]);
    }),
    { seed: 1 },
  );
});
