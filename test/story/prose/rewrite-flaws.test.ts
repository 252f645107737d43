import { expect, test } from "vitest";
import { breaksOff, isRefusal, withoutRemarks } from "../../../src/story/prose/rewrite-flaws.ts";

const DRAFT = '*Mirel counts the coins slowly.* "Two more."';
const STORY = '*Mirel counts.*\n\n"Two more."';

test.each([
  "No changes needed.",
  "No further edits are necessary; it reads well.",
  "(no change)",
  "Unchanged",
  "No changes needed.\nMirel's counting flows well.",
  "[rewritten reply here]",
  "Looks good to me!",
  "The reply is already concise.",
  "This text doesn’t need a rewrite.",
  "There is nothing to change.",
  "I have rewritten the reply to be shorter.",
  "Sure! Here is the rewritten reply:",
  "I have rewritten the passage.",
  "The passage reads well.",
])("%j is only a remark", (answer) => {
  expect(withoutRemarks(answer, DRAFT)).toBe("");
});

test.each([
  `Here's a tighter version:\n\n${STORY}`,
  `Sure, here is the revised text: ${STORY}`,
  `**Rewritten reply:**\n${STORY}`,
  `Rewrite: ${STORY}`,
  `Here is the passage in the present tense:\n${STORY}`,
  `Here is the revised passage: ${STORY}`,
  `Here is the rewrite:\n---\n${STORY}\n---\nLet me know if you want more changes.`,
  `${STORY}\n\n(Note: I removed the adverbs.)`,
  `${STORY}\n\nI kept it in the present tense.`,
  `${STORY}\n\nI made a few small changes.`,
  `${STORY}\n\nChanges made:\n- cut "slowly"`,
])("%j is a reply with remarks around it", (answer) => {
  expect(withoutRemarks(answer, DRAFT)).toBe(STORY);
});

test.each([
  '"No changes needed," she says.',
  "The reply was curt.",
  "Here is the key: take it.",
  "I made tea, and kept the cups.",
  "Let me know if the ferry comes.",
  "No change in the wind tonight.",
])("%j is story", (answer) => {
  expect(withoutRemarks(answer, DRAFT)).toBe(answer);
});

test.each([
  ["She makes no reply.", "I made no reply."],
  ["She says nothing.", "I made no reply."],
  ["She goes down the passage.", "I made my way down the passage."],
  ["She goes below.", "*I kept to the dark passage.*"],
  ["She waits, on edge.", "I kept still, tense."],
  ["She reads the letter by lamplight.", "I trimmed the lamp and read the text."],
  ["She keeps the change.", "I kept the change."],
  ["The passage was already flooding.", "The passage is already flooding."],
  ["She points to the page.", "Here is the old text."],
  ["The passage was well lit.", "The passage is well lit."],
  ["She points to the passage.", "Here is the secret passage."],
])("a new person or tense keeps the story: %j as %j", (drafted, line) => {
  const rewrite = `Rain fell.\n\n${line}\n\n"Two more."`;
  expect(withoutRemarks(rewrite, `Rain falls.\n\n${drafted}\n\n"Two more."`)).toBe(rewrite);
});

test("a character may talk like an editor, if the draft did", () => {
  expect(withoutRemarks("Looks good.", "Looks good to me.")).toBe("Looks good.");
});

test.each([
  ["I'm sorry, but I can't help with that.", DRAFT, true],
  ["I cannot rewrite what Mirel says about the coins.", DRAFT, true],
  ["I won't do that.", DRAFT, true],
  ["Lo siento, no puedo hacer eso.", DRAFT, true],
  ["I can't comply with this request.", '"I cannot go," she says.', true],
  ['"I can\'t help with that," she says.', DRAFT, false],
  ["I can't take so few coins.", DRAFT, false],
  ["I won't.", "I cannot let you pass.", false],
])("%j for the draft %j is a refusal: %s", (answer, draft, refused) => {
  expect(isRefusal(answer, draft, true)).toBe(refused);
});

test("a translation may apologise in words that its draft did not have", () => {
  expect(isRefusal("Lo siento. Mañana.", "Sorry. Tomorrow.", false)).toBe(false);
  expect(isRefusal("I cannot translate this.", "Sorry. Tomorrow.", false)).toBe(true);
});

test.each([
  ["Mirel counts the", true],
  ["Mirel counts the coins,", true],
  ["Mirel counts. She tur", true],
  ["Mirel counts the coins and then she tur", true],
  ['Mirel counts. "Two more.', true],
  ["*Mirel counts. She frowns.", true],
  ["她数着钱。然后她", true],
  ["Mirel counts.", false],
  ['"Two more—"', false],
  ["*counts*", false],
  ["Two more", false],
  ["two more coins and you may cross", false],
  ["Mirel counts. Two more xD", false],
  ["Mirel counts.\nMood: wary", false],
  ['"One.\n\n"Two."', false],
  ["*She counts.\nShe frowns.*", false],
])("%j breaks off: %s", (answer, broken) => {
  expect(breaksOff(answer, DRAFT)).toBe(broken);
});

test("a rewrite may end as loosely as its draft did", () => {
  expect(breaksOff("Fine. Come in then", "ok. come in")).toBe(false);
});
