import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeKeepingLineEnds, decodeText } from "../../src/formats/text.ts";
import { Refusal } from "../../src/lib/refusal.ts";

const little = (text) => Buffer.from(text, "utf16le");
const big = (text) => little(text).swap16();
const raw = (text) => Buffer.from(text, "latin1");
const encodings = [(text) => Buffer.from(text), little, big];

test.each([
  "Brask",
  "Zoë said “no” 🎭",
  "Привет, Одиль",
  "一一一　一一\n最一",
  '{"name":"雪","description":"一个最安静的人，从不开口说话"}',
])("reads %j in UTF-8, and in UTF-8 and UTF-16 with a mark", (text) => {
  expect(decodeText(Buffer.from(text))).toBe(text);
  for (const encode of encodings) {
    expect(decodeText(encode(`\uFEFF${text}`))).toBe(text);
  }
});

test.each([
  ["two marks", Buffer.from("\uFEFF\uFEFFhi"), "hi"],
  ["every line end", raw("a\r\nb\rc\n"), "a\nb\nc\n"],
  ["a view into a larger buffer", new Uint8Array([0, 104, 105, 0]).subarray(1, 3), "hi"],
  ["nothing", raw(""), ""],
])("reads %s", (_, bytes, text) => {
  expect(decodeText(bytes)).toBe(text);
});

test.each([
  ["UTF-32", raw("\xff\xfe\0\0a\0\0\0"), /UTF-32/],
  ["UTF-32 without a mark", raw("a\0\0\0 \0\0\0"), /UTF-32/],
  ["UTF-16 cut short", little("\uFEFFabc").subarray(0, 7), /not valid UTF-16LE: it is damaged/],
  ["UTF-16LE without a mark", little("Brask"), /UTF-16 without a byte order mark/],
  ["UTF-16BE without a mark", big("Brask"), /UTF-16 without a byte order mark/],
  ["accented UTF-16 without a mark", little("Zoë"), /UTF-16 without a byte order mark/],
  ["two encodings in one file", raw("caf\xc3\xa9\ncaf\xe9"), /not valid UTF-8/],
  ["Windows-1252", raw("\x93Caf\xe9\x85\x94\x97 5\x80"), /Windows code page/],
  ["Windows-1251", raw("\xdf\xed\xe0"), /Windows code page/],
  ["Windows-1250", raw("Ji\xf8\xed"), /Windows code page/],
  ["Shift JIS", raw("\x82\xb1\x82\xf1\x82\xc9\x82\xbf\x82\xcd"), /not valid UTF-8/],
  ["a stray zero byte", raw("hello, Brask.\0"), /binary/],
])("refuses %s, with the remedy", (_, bytes, cause) => {
  expect(() => decodeText(bytes)).toThrow(Refusal);
  expect(() => decodeText(bytes)).toThrow(cause);
  expect(() => decodeText(bytes)).toThrow("Save it as UTF-8");
});

test("a refusal can name the file", () => {
  expect(() => decodeKeepingLineEnds(raw("\xe9"), ".env")).toThrow(/^\.env is not valid UTF-8/);
});

test("any marked text comes back as it was saved", () => {
  const texts = fc.string({ unit: "grapheme" });
  fc.assert(
    fc.property(texts, fc.constantFrom(...encodings), (text, encode) => {
      expect(decodeText(encode(`\uFEFF${text}`))).toBe(text);
    }),
    { seed: 1 },
  );
});
