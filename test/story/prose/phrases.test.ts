import { expect, test } from "vitest";
import { phraseFinder, phraseProblem, STARTER_PHRASES } from "../../../src/story/prose/phrases.ts";

test.each([
  ...STARTER_PHRASES,
  "and/or",
  "a (b",
  "微微一笑",
  "/gr[ae]y/i",
  " /(a+)+$/ ",
  "a".repeat(200),
])("%j is accepted", (line) => expect(phraseProblem(line)).toBeUndefined());

test.each([
  ["", /at least one word/],
  ["***", /at least one word/],
  ["one\ntwo", /one line/],
  ["a".repeat(201), /at most 200/],
  ["/open", /end with \//],
  ["/a/g", /no flags/],
  ["/(a/", /missing closing \)/],
  ["/(a)\\1/", /RE2/],
  ["/a(?=b)/", /RE2/],
  ["/(a{1000}){1000}/", /RE2/],
  ["/\\w{900}/", /too complex/],
  ["//", /empty text/],
  ["/a*/", /empty text/],
  ["/cat|/", /empty text/],
  ["/\\b/", /empty text/],
  ["/a|\\b$/", /empty text/],
])("%j is refused with %s", (line, problem) => {
  expect(phraseProblem(line)).toMatch(problem);
  expect(phraseFinder(line)).toBeUndefined();
});

test("a pattern is compiled once", () => {
  expect(phraseFinder("/gr[ae]y/")).toBeTypeOf("function");
  expect(phraseFinder("/gr[ae]y/")).toBe(phraseFinder("/gr[ae]y/"));
});
