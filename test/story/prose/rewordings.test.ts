import { describe, expect, test } from "vitest";
import { audit } from "../../../src/story/prose/audit.ts";
import { flaggedParts } from "../../../src/story/prose/flagged-parts.ts";
import { sentencesOf } from "../../../src/story/prose/sentences.ts";
import { applyPatches } from "../../support/patches.ts";

const outcomeOf = ({ text, results: [{ skipped }] }) => skipped ?? text;

/** Replaces what is in square brackets. The sentences that it touches are the flagged ones. */
function reworded(marked, replace) {
  const [start, end] = [marked.indexOf("["), marked.indexOf("]") - 1];
  const draft = marked.replace(/[[\]]/g, "");
  const flagged = sentencesOf(draft).filter((it) => it.start < end && it.end > start);
  return outcomeOf(applyPatches(draft, [{ find: draft.slice(start, end), replace }], flagged));
}

const GULLS = "Gulls cry. [She sighs.] He nods at her.";
const GRINS = "Gulls cry. She grins. He nods at her.";

const TABLES = {
  "restated neighbours": [
    [GULLS, "Gulls cry. She grins.", GRINS],
    [GULLS, "She grins. He nods at her.", GRINS],
    [GULLS, "Gulls cry. She grins. He nods at her.", GRINS],
    [GULLS, "gulls cry! She grins.", GRINS],
    [GULLS, "She grins. He nods at her again.", GRINS],
    [GULLS, "He nods at her.", "repeats_neighbour"],
    [
      "[She sighs.] It is late, and cold.",
      "She grins. It is late.",
      "She grins. It is late, and cold.",
    ],
    [GULLS, "She grins, and he nods at her.", "repeats_neighbour"],
    [GULLS, "Gulls dive. She grins.", "Gulls cry. Gulls dive. She grins. He nods at her."],
    [
      "The tide is out. No. [She sighs.]",
      "The tide is out. She grins.",
      "The tide is out. No. She grins.",
    ],
    ["*Gulls cry. [She sighs.]*", "*Gulls cry. She grins.*", "*Gulls cry. She grins.*"],
    ["[She sighs.]\n\n“Go home.”", 'She grins.\n\n"Go home."', "She grins.\n\n“Go home.”"],
    ["海鸥叫了。[她叹气。]他点头。", "海鸥叫了。她笑了。他点头。", "海鸥叫了。她笑了。他点头。"],
    ["He saw her. [She shook.]", "Her hands shook.", "He saw her. Her hands shook."],
    ["She waits. [She sighs.]", "She waits for him.", "She waits. She waits for him."],
    ["No. Go. Stay. [She sighs.]", "No. She grins.", "No. Go. Stay. No. She grins."],
  ],
  "the rest of its own sentence": [
    ["Her voice is [a whisper].", "Her voice is hoarse.", "Her voice is hoarse."],
    [
      "[A shiver takes her] as he enters.",
      "She stiffens as he enters.",
      "She stiffens as he enters.",
    ],
    ['"Go," [she breathes.]', '"Go," she says.', '"Go," she says.'],
    ['"[Begone,]" she says.', '"Go," she says.', '"Go," she says.'],
    ["It is very [very cold].", "very raw", "It is very very raw."],
  ],
  "marks that the draft already has": [
    ["- [She sighs.]\n- Rain.", "- She grins.", "- She grins.\n- Rain."],
    ["Rain.\n> *[She sighs.]*", "> *She grins.*", "Rain.\n> *She grins.*"],
    ["— [Begone.]", "— Go.", "— Go."],
    ["[> She sighs.]", "> She grins.", "> She grins."],
    ["*[She sighs.]* Rain.", "*She grins.*", "*She grins.* Rain."],
    ["**[She sighs.]** Rain.", "**She grins.**", "**She grins.** Rain."],
    ["_[She sighs.]_ Rain.", "_She grins._", "_She grins._ Rain."],
    ["_[She sighs.]_ Rain.", "*She grins.*", "_She grins._ Rain."],
    ["*One. [She sighs.] Two.*", "*She grins.*", "*One. She grins. Two.*"],
    ["*One. [She sighs.*] Two.", "*She grins.*", "*One. She grins.* Two."],
    ['"[Begone.]" Rain.', '"Go."', '"Go." Rain.'],
    ["“[Begone.]” Rain.", '"Go."', "“Go.” Rain."],
    ["'[Begone.]' Rain.", "'Go.'", "'Go.' Rain."],
    ['*"[Begone.]"* Rain.', '*"Go."*', '*"Go."* Rain.'],
    ["「[去吧。]」下雨了。", "「走。」", "「走。」下雨了。"],
    ["[*She sighs.*] Rain.", "**She grins.**", "*She grins.* Rain."],
    ["*[She sighs.]* Rain.", "*She grins.* *He nods.*", "*She grins.* *He nods.* Rain."],
  ],
  "marks that are dropped or unpaired": [
    ["[*She sighs.*] Rain.", "She grins.", "*She grins.* Rain."],
    ["[*She sighs.] Two.*", "She grins.", "*She grins. Two.*"],
    ["[“Begone.”] Rain.", "Go.", "“Go.” Rain."],
    ["[She sighs.] Rain.", "*She grins.", "She grins. Rain."],
    ["[She sighs.] Rain.", 'She grins."', "She grins. Rain."],
    ["[She sighs.] Rain.", "She *grins at him.", "broken_markup"],
    ["*[She sighs.]* Rain.", "She *truly* grins.", "broken_markup"],
    ['["Begone," she says.] Rain.', '"Go, she says.', "broken_markup"],
    ["[She sighs.] Rain.", "She *truly* grins.", "She *truly* grins. Rain."],
    ["[She sighs.] Rain.", "*Now* she grins.", "*Now* she grins. Rain."],
    ['["Go," she breathes.] Rain.', 'She says, "Go."', 'She says, "Go." Rain.'],
    ["[It is late.] Rain.", "'Tis late.", "'Tis late. Rain."],
  ],
  "punctuation and spaces at its ends": [
    ["[She sighs]. Rain.", "She grins.", "She grins. Rain."],
    ["[She sighs.] Rain.", "She grins", "She grins. Rain."],
    ["[She sighs.] Rain.", "She grins!", "She grins! Rain."],
    ["[She sighs] and goes.", "She grins.", "She grins and goes."],
    ['"[Begone,]" she says.', "Go.", '"Go," she says.'],
    ["One. [She sighs. ]Rain.", "She grins.", "One. She grins. Rain."],
    ["One. [She sighs.] Rain.", " She grins.\n", "One. She grins. Rain."],
    ["[她叹气]。下雨了。", "她笑了。", "她笑了。下雨了。"],
    ["*[She sighs.]*", "*She sighs.*", "no_op"],
  ],
};

describe.each(Object.entries(TABLES))("%s", (_, rows) => {
  test.each(rows)("%j with %j gives %j", (marked, replace, expected) => {
    expect(reworded(marked, replace)).toBe(expected);
  });
});

describe("a fault in a sentence's speech or in its narration", () => {
  const scene = {
    phrases: ["in a whisper", "testament"],
    recentReplies: [],
    playersText: "I bring you a stolen silver crown.",
    names: [],
  };
  function edited(draft, find, replace) {
    const spans = audit(draft, scene).flatMap((finding) => flaggedParts(draft, finding).spans);
    return outcomeOf(applyPatches(draft, [{ find: find || draft, replace }], spans));
  }
  const TAG = '"I have the key," she says in a whisper.';
  const SPEECH = '"It is a testament," she says, pocketing the key.';

  test.each([
    [TAG, "", '"I have the key," she mutters.', '"I have the key," she mutters.'],
    [TAG, "", "“I have the key,” she mutters.", '"I have the key," she mutters.'],
    [TAG, "", '"I have the key."', '"I have the key."'],
    [TAG, "", '"I lost the key," she mutters.', "out_of_bounds"],
    [TAG, "", '"I have the key no more," she mutters.', "out_of_bounds"],
    [TAG, "", "She mutters.", "out_of_bounds"],
    [TAG, "", "", "out_of_bounds"],
    [TAG, "she says in a whisper.", "", '"I have the key."'],
    [TAG, "in a whisper.", 'softly. "Take it."', "out_of_bounds"],
    [TAG, "she says in a whisper.", '"I lost it," she mutters.', "out_of_bounds"],
    ["She says in a whisper, “Go.”", "", "She mutters, “Stay.”", "out_of_bounds"],
    ["She speaks in a whisper.", "", 'She mutters, "Go."', "out_of_bounds"],
    [
      SPEECH,
      "",
      '"It is luck," she says, pocketing the key.',
      '"It is luck," she says, pocketing the key.',
    ],
    [SPEECH, "", '"It is luck," she says, dropping the key.', "out_of_bounds"],
    [SPEECH, "", '"It is luck."', "out_of_bounds"],
    [SPEECH, "a testament,", 'luck," he lies. "Yes,', "out_of_bounds"],
    [`"It was not praise, but a warning," she says.`, "she says", "he lies", "out_of_bounds"],
    ['"A testament," she says in a whisper.', "", '"Luck," she mutters.', '"Luck," she mutters.'],
    ['"A stolen silver crown?" she asks.', "", '"Hide it," she says.', '"Hide it," she says.'],
  ])("in %j, %j replaced by %j gives %j", (draft, find, replace, expected) => {
    expect(edited(draft, find, replace)).toBe(expected);
  });
});
