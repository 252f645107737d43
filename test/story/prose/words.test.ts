import { expect, test } from "vitest";
import { countWords } from "../../../src/story/prose/words.ts";

test.each([
  ["", 0],
  ["*** — … 😊", 0],
  ['*She doesn’t know.* "It cost 1,000.50—really?"', 7],
  ["_Très_ bien, cafe\u0301", 3],
  ["Она ждала", 2],
  ["我喜欢猫", 3],
])("%j has %i words", (text, count) => expect(countWords(text)).toBe(count));

test.each([
  "彼女は窓の外を見た。",
  "她望着窗外的雨",
  "ฉันชอบแมวมาก",
  "그녀는 창밖을 보았다. ",
  "She isn't well-read. ",
])("a long run of %j counts as the segmenter counts it whole", (piece) => {
  const text = piece.repeat(100);
  const segments = [...new Intl.Segmenter("en", { granularity: "word" }).segment(text)];
  expect(countWords(text)).toBe(segments.filter(({ isWordLike }) => isWordLike).length);
});
