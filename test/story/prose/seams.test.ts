import { describe, expect, test } from "vitest";
import { applyPatches } from "../../support/patches.ts";

/** Replaces what is in square brackets, as a fragment's patch would. */
function patched(marked, replace) {
  const find = /\[(.*)\]/s.exec(marked)[1];
  return applyPatches(marked.replace(/[[\]]/g, ""), [{ find, replace }]).text;
}

const DELETIONS = {
  "a tag that now opens its sentence gets a capital": [
    ["Rain fell.\n\n[*Why now?* ]she wondered.", "Rain fell.\n\nShe wondered."],
    ["Rain fell. *[Why now?]* she wondered.", "Rain fell. She wondered."],
    ["Rain fell. [_Not again!_ ]thought Mara.", "Rain fell. Thought Mara."],
    ["[**Run!** ]the voice said.", "The voice said."],
    ["Rain fell. [Why now? ]she wondered.", "Rain fell. She wondered."],
    ["Rain fell. [*Not again.* ]she thought.", "Rain fell. She thought."],
    ["Rain fell. [*Not again…* ]she thought.", "Rain fell. She thought."],
    ["Rain fell. [*Not again,* ]she thought.", "Rain fell. She thought."],
    ["Rain fell. [“Why now?” ]she asked.", "Rain fell. She asked."],
    ["Rain fell. [‘Why now?’ ]she asked.", "Rain fell. She asked."],
    ['Rain fell. ["Why now?" ]*she asked.*', "Rain fell. *She asked.*"],
    ['Rain fell. [*"Why now?"* ]she asked.', "Rain fell. She asked."],
    ["Llovía. [*¿Por qué?* ]pensó ella.", "Llovía. Pensó ella."],
    ["rain fell. [*why now?* ]she wondered.", "rain fell. she wondered."],
    ["Hello. [Who is it? ]*waves*", "Hello. *waves*"],
  ],
  "a colon goes with what it announced": [
    ['He said: ["Go."] She left.', "He said. She left."],
    ['He said: "[Go.]" She left.', "He said. She left."],
    ["He said: [“Go!”] She left.", "He said. She left."],
    ["He said: ['Go.'] She left.", "He said. She left."],
    ["He thought: [*Not again.*] She left.", "He thought. She left."],
    ["He thought: [_Why?_]\n\nShe left.", "He thought.\n\nShe left."],
    ['*He said:* ["Go."] *She left.*', "*He said.* *She left.*"],
    ['Rain fell. Then Mara said: ["Go."]', "Rain fell. Then Mara said."],
    ['He said:\n\n["Go."]\n\nShe left.', "He said.\n\nShe left."],
    ['He said:\n["Go."]', "He said."],
    ["He knew one thing: [Mara had lied.] Rain fell.", "He knew one thing. Rain fell."],
    ["Il dit : [« Va. »] Elle part.", "Il dit. Elle part."],
    ["他说：[「走。」]她走了。", "他说。她走了。"],
    ["他说：[“走！”]她走了。", "他说。她走了。"],
    ['He said, ["Go."] She left.', "He said. She left."],
    ['He said—["Go."] She left.', "He said. She left."],
  ],
  "a colon stays where something still follows from it": [
    ['He said: ["Go."] "Now."', 'He said: "Now."'],
    ['He said: "[Go.] Now."', 'He said: "Now."'],
    ['Mara Vane: ["Go."] *She points.*', "Mara Vane: *She points.*"],
    ["**Time of day:** [Dusk.] Cold.", "**Time of day:** Cold."],
    ["She packs:\n- [Rope]\n- Bread", "She packs:\n- Bread"],
  ],
  "what is emptied goes": [
    ["One. *[Two.]* Three.", "One. Three."],
    ["One. __[Two.]__ Three.", "One. Three."],
    ["One. “[Two.]” Three.", "One. Three."],
    ["One. [Two.] Three.", "One. Three."],
    ["[One.] Two.", "Two."],
    ["He left[, alone]. Rain fell.", "He left. Rain fell."],
    ["It was late. [Somehow,] the bell rang.", "It was late. The bell rang."],
    ["Wait [—] stop.", "Wait stop."],
    ["一。「[二。]」三。", "一。三。"],
  ],
};

describe.each(Object.entries(DELETIONS))("%s", (_, rows) => {
  test.each(rows)("%j becomes %j, whether the replacement is empty or blank", (marked, mended) => {
    for (const blank of ["", " ", "  ", "\t", "\u00a0", "\u3000", "\u200b"]) {
      expect(patched(marked, blank)).toBe(mended);
    }
  });
});

test.each([
  ["old[—]heavy", " ", "old heavy"],
  ["One.[\n\n]Two.", " ", "One. Two."],
  ["One.[ ]Two.", "\n\n", "One.\n\nTwo."],
  ["One.[ Two. ]Three.", "\n\n", "One.\n\nThree."],
  ["One. *[Two.]* Three.", "\n", "One.\nThree."],
  ["One.\n\n[Two.]\n\nThree.", "\n", "One.\n\nThree."],
  ["rock[-and-]roll", " ", "rock roll"],
])("whitespace that parts the text stays: %j with %j", (marked, replace, expected) => {
  expect(patched(marked, replace)).toBe(expected);
});

test.each([
  ["One. *[Two.]* Three.", "*Six.*", "One. **Six.** Three."],
  ["One. [Two.] Three.", "Six. Three.", "One. Six. Three. Three."],
])("a fragment's own replacement is exact: %j with %j", (marked, replace, expected) => {
  expect(patched(marked, replace)).toBe(expected);
});
