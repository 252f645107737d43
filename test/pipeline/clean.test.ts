import fc from "fast-check";
import { expect, test } from "vitest";
import { cleanReply } from "../../src/pipeline/cleaning/clean.ts";

const who = {
  speaker: ["Captain Brask Vane", "Re:Bo", "Harbour Pilot"],
  others: [
    "Ana",
    "Lady Odile Marsh",
    "雪",
    "𠮷田",
    "Torvald",
    "Wren",
    "[DM] Kit",
    "Dr. Emil Roth",
    "Silver Fox",
    "Player",
    "נועה",
  ],
  characters: ["Lady Odile Marsh"],
  said: ["*leans in* Is the bridge safe? I doubt it."],
};

function expectToStreamInto(raw) {
  const final = cleanReply(raw, who, true);
  let shown = "";
  for (let length = 0; length <= raw.length; length++) {
    const { text, cut } = cleanReply(raw.slice(0, length), who, false);
    expect(text.slice(0, shown.length)).toBe(shown);
    shown = text;
    if (!cut) continue;
    expect(cleanReply(raw.slice(0, length), who, true)).toMatchObject({ text, cut });
    return expect(final).toMatchObject({ text, cut });
  }
  expect(final.text.slice(0, shown.length)).toBe(shown);
}

test.each([
  ["Brask: Aye.", "Aye."],
  ["\n brask vane : Brask: Aye.", "Aye."],
  ["**Brask:** *nods*", "*nods*"],
  ["**Brask**: Aye.", "Aye."],
  ["**Brask:***nods*", "*nods*"],
  ["*Brask: nods*", "*nods*"],
  ["[Brask]: Aye.", "Aye."],
  ["**[Brask]** Aye.", "Aye."],
  ["【Brask】はい", "はい"],
  ["Brask：はい", "はい"],
  ["### Brask\nAye.", "Aye."],
  ["**Brask**\n\nAye.", "Aye."],
  ["Brask (softly): Aye.", "Aye."],
  ["Re:Bo: Aye.", "Aye."],
  ["Captain Vane: Aye.", "Aye."],
  ["Capt. Vane: Aye.", "Aye."],
  ["Brask\nAye.", "Aye."],
  ["Brask: Ana", "Ana"],
  ["Brask: 3 coins, and no less.", "3 coins, and no less."],
  ["Brask: Torvald: 14\nWren: 9", "Torvald: 14\nWren: 9"],
  ["Brask: (sighs) Aye.", "(sighs) Aye."],
  ["Aye.\r\n\r\nBrask: No.", "Aye.\n\nNo."],
  ["<|im_start|>assistant\nBrask: Aye.<|im_end|></s>", "Aye."],
  ["<|start_header_id|>assistant<|end_header_id|>\n\nAye.<|eot_id|>", "Aye."],
  ["Ana: Well?\nShe waits.\nBrask: Aye.", "Aye."],
  ["<troupe>\nWrite as Brask.\n</troupe>\nBrask: Aye.", "Aye."],
])("%j is shown as %j", (raw, text) => {
  expect(cleanReply(raw, who, true)).toMatchObject({ text, cut: false });
  expectToStreamInto(raw);
});

test.each([
  "Ana stepped back: the floor was wet",
  "Aye.\nNote: mind the step.\nLady: a title.",
  "**Brask** nods.\n**Ana** does not.",
  'He reads it out. Ana: "gone".',
  "Aye.\nAnalysis: none <3",
  "Aye.\nAna",
  "Brask",
  "```\nPlayer: Ana\nBrask: wary\n```\nGo on.",
  "[Ana: 3/8 HP | Torches 2]\n\nIt is dark.",
  "[Ana: soaked]\nIt is dark.",
  "Brask: 9/12 HP\nAna: HP 4, poisoned.",
  "### Brask\nHP: 9\n### Ana\nMood: grim",
  "Roll!\nOgre: 18\nTorvald: 12\nBrask: 11\nWren: 3",
  "Dawn.\nHarbour: Skagen\nTide: low",
  "Dawn.\nSilver: 12\nHe shuts the purse.",
  "Dawn.\nTorvald: asleep\nWren: on watch",
  "**Status**\nTorvald: Wounded but standing.\nWren: Hidden.",
  "Watches.\n1. Torvald: first, by the door.\n* Wren: second.\n- Brask: last.",
  "Dawn.\n\n**Torvald:** asleep\n\n**Wren:** on watch",
  "**Torvald:** you are a blur of steel.\nWren: 19 (first!)",
  "Gold: 7\nAna: Soaked through. Carries a rope.",
  "Gold: 7\nAna: *poisoned*",
  "Dawn.\n**Mood:** *grim*\nAna: Soaked through.",
  "**Status**\nMood: *grim*\nAna: *badly hurt*",
  '"Sit," Ana is told.',
  "In order\nTorvald\nWren\nOgre",
  "He breaks the seal.\n\n> Ana:\n> I sail on Monday.\n\nHe sighs.",
  "The letter reads:\n\nAna:\nI sail on Monday.\n\nYours,\nOdile\n\nI fold it.",
  "> Ana: I doubt it.\nAnd rightly.",
  "They charge!\n\n**Torvald:** your axe bites deep.\n\n**Wren:** the arrow goes wide.",
  'Torvald: You duck. "Hold still, I say!" the ogre roars.\nWren: what do you do?',
  "**Wren**\nThe rope burns your hands.",
  "Wren: Roll for stealth.\nTorvald: takes 4 fire damage.",
  "Torvald: Deine Axt trifft.\nWren: ta flèche se perd.\nAna: Твой меч ломается.\n雪：你的箭射偏了。",
  '"Is the bridge safe?" Ana asked. He laughs.',
  'Ana says, "I doubt it," and he nods.',
  '"Go!" Ana says nothing. "Well?" Ana answers with a shrug.',
  '"Sit," he said to Ana. "Now," said Ana\'s brother.',
  "\"Ana said, 'Never,' and left,\" he says.",
  '"Later," Odile said.',
  "It breathes.\n\n**Torvald:** give me a Dexterity saving throw, DC 14.",
  "They charge!\n\n**Torvald:** Your axe bites deep. I need a Strength check from you.",
  "It frays.\n\n**Torvald:** do you cut the rope, or hold on?",
  "They charge!\n\n**Torvald:** Please roll for initiative.",
  "They charge!\n\n**Torvald:** Thanks to your shield, the spear glances off.",
  'At the gate.\n\n**Wren:** "Papers," the guard says, blocking your way.',
  'The sign reads "No entry," Ana notices, and the paint is fresh.',
  '"Find the key," Ana had said, and Brask meant to.',
  "Aye.\n\n**Relationships**\nAna: trusts me, a little\nWren: wary",
])("%j is ordinary prose", (raw) => {
  expect(cleanReply(raw, who, true)).toMatchObject({ text: raw, cut: false });
  expectToStreamInto(raw);
});

test.each([
  "Ana: No.",
  "  ANA : No.",
  "**Odile:** No.",
  "Lady Odile Marsh (angry): No.",
  "[Ana] No.",
  "## Ana\nNo.",
  "雪：いいえ",
  "𠮷田: No.",
  "Brask: Ana: No.",
  "Ana: I draw my sword.",
  'Ana: "You first."',
  "Ana: You will not take me.",
  "**Ana:** Who are you?",
  "Ana: Nice to meet you.",
  "Ana: *smiles at you*",
  "Ana: nods",
  "**Ana:** Do I need a Strength check?",
  "**Ana:** I make a Strength check.",
  "**Ana:** i hate you.",
  '**Ana:** "Hello," she says, taking your hand.',
  "Ana: I have 3 coins",
  "Ana: Je prends du pain.",
  "Odile: You look tired.",
  "- Ana: I give up.",
  "Marsh: No.",
  "Doctor Roth: No.",
  "Dr Roth: No.",
  "Kit: No.",
  "[DM] Kit: No.",
  "\u200fנועה\u200f: לא.",
  "Ana\nI give up.",
  "Ana\nNo.",
  "```\nAna: I give up.",
  "<troupe>Go on.</troupe>",
  "<|im_end|>\n<|im_start|>user\nNo.",
])("a reply is cut at %j", (line) => {
  const raw = `Aye.\n\n${line}\nBrask: More.`;
  expect(cleanReply(raw, who, true)).toMatchObject({ text: "Aye.", cut: true });
  expect(cleanReply(raw, who, false)).toMatchObject({ text: "Aye.", cut: true });
  expectToStreamInto(raw);
});

test.each([
  ["Bra", ""],
  ["Bravo", "Bravo"],
  ["Aye.\n**An", "Aye."],
  ["Aye.\nAna s", "Aye.\nAna s"],
  ["Aye.<|im_e", "Aye."],
  ['Brask: "The river', '"The river'],
  ["Aye.\nAna: your", "Aye."],
  ["Aye.\nAna\nI gi", "Aye."],
  ['Aye. Ana says, "I wi', "Aye. Ana says,"],
])("while streaming, %j shows %j", (raw, text) => {
  expect(cleanReply(raw, who, false)).toMatchObject({ text, cut: false });
});

test("a reply that opens as another is cut only once it can no longer come round", () => {
  expect(cleanReply("Ana: Well?\n", who, false)).toMatchObject({ text: "", cut: false });
  expect(cleanReply("Ana: Well?\n", who, true)).toMatchObject({ text: "", cut: true });
});

test.each(["Ana: I obey.", 'Ana: "No."', "Ana: No."])("%j is cut before its line ends", (line) => {
  expect(cleanReply(`Aye.\n${line}`, who, false)).toMatchObject({ text: "Aye.", cut: true });
});

test.each(["Guard: *draws his sword*", "**Guard:** *frowns*"])(
  "a player's action is cut after a bystander's %j",
  (line) => {
    const raw = `Aye.\n${line}\nAna: *steps back*`;
    expect(cleanReply(raw, who, true)).toMatchObject({ text: `Aye.\n${line}`, cut: true });
    expectToStreamInto(raw);
  },
);

test("a cut is reported", () => {
  expect(cleanReply("Brask: Aye.\nAna: I give up.", who, true).removed).toEqual([
    {
      code: "spoke_for_other",
      text: "The model went on to write for Ana, so this was cut: “Ana: I give up.”",
    },
  ]);
});

test("a cut closes the fence that it falls in", () => {
  const raw = "Aye.\n```\nAna: 7 HP\nAna: I give up.\n```";
  expect(cleanReply(raw, who, true).text).toBe("Aye.\n```\nAna: 7 HP\n```");
  expectToStreamInto(raw);
});

test.each([
  ['He waits. "I will come," Ana said. He nods.', "He waits. He nods."],
  ['He waits.\n\n"Yes!" said Ana.\n\nHe nods.', "He waits.\n\nHe nods."],
  ['"Halt." Ana says, "Never." He frowns.', '"Halt." He frowns.'],
  ["Then Ana turns and whispers: “Run.” He runs.", "He runs."],
  ['"I will," Ana says, "if paid." He pays.', "He pays."],
  ['"Yes," Ana said softly. "Tonight." He nods.', "He nods."],
  ['"Yes," Ana said. "Good," he says.', '"Good," he says.'],
  ['"Yes," *Ana said. He nods.*', "*He nods.*"],
  ['*He waits. Ana says,* "Yes."', "*He waits.*"],
  ['He waits. *"Yes," Ana said.*', "He waits."],
  ['"Fine," Ana sighed. He nods.', "He nods."],
  ['He waits. With a shrug, Ana says, "Fine."', "He waits."],
  ["Er wartet. „Ich komme mit“, sagte Ana. Er nickt.", "Er wartet. Er nickt."],
  ["霧だ。「行く」と雪は言った。彼は頷く。", "霧だ。彼は頷く。"],
])("prose that gives a player new words loses only those: %j", (raw, text) => {
  expect(cleanReply(raw, who, true)).toMatchObject({
    text,
    cut: false,
    removed: [{ code: "spoke_for_other" }],
  });
  for (let length = 0; length <= raw.length; length++) {
    expect(cleanReply(raw.slice(0, length), who, false).cut).toBe(false);
  }
});

test("ordinary prose streams word by word", () => {
  const words = '*He looks at Ana.* "Come in," he says. "Mind the step."'.split(" ");
  for (const count of words.keys()) {
    const raw = words.slice(0, count + 1).join(" ");
    expect(cleanReply(`Brask: ${raw}`, who, false).text).toBe(raw);
  }
});

test("a line is never shown and then cut, whatever lines are around it", () => {
  const line = fc.constantFrom(
    ...[
      "",
      "",
      "He waits.",
      "Status:",
      "A letter.",
      "Yours,",
      "```",
      "Tide: low",
      "I give up.",
      "Your axe bites.",
    ],
    ...[
      "Ana",
      "Ana:",
      "**Ana**",
      "Ana: 7",
      "Ana: hurt",
      "Ana: No.",
      "Ana: I go.",
      "**Ana:** you fall.",
    ],
    ...[
      "Brask",
      "## Brask",
      "Brask: 9 HP",
      "Brask: wary",
      "Brask: Aye.",
      "> Ana: I go.",
      "1. Ana: I go.",
    ],
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 7, size: "max" }), (lines) => {
      expectToStreamInto(lines.join("\n"));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("shown text only grows", () => {
  const bit = fc.constantFrom(
    ...["Brask", "Brask:", " Vane", "Ana", "Ana:", "雪", ":", "：", " ", "\n", "\n", "aye", "🎭"],
    ...["*", "**", "_", "[", "]", "(", ")", "## ", "<", ">", "<troupe", "<|im_end|>", "</s>"],
    ...["<|im_start|>", "assistant", "user", "[INST]"],
    ...["`", "```", "-", "7", ".", "HP", "I ", "your ", '"', "\u200f"],
  );
  fc.assert(
    fc.property(fc.array(bit, { maxLength: 14, size: "max" }), (bits) => {
      expectToStreamInto(bits.join(""));
    }),
    { seed: 1, numRuns: 400 },
  );
});

test.each([
  "They charge!\n\n**Ana:** the blade glances off the shield.\n\n**Ben:** your arrow goes wide.",
  "Los trasgos cargan.\n\n**Ana:** Sientes un golpe en la espalda.",
  "Peikot hyökkäävät.\n\n**Ana:** kirveesi osuu syvälle.",
  "He runs.\n\n**Ana:** your shot misses.\n\n**Ben:** Do you follow him?",
  "Status\nAna: wounded, poisoned.\nBen: unhurt.\n\nThe night goes on.",
  '"Stay close," Ana feels the old man whisper.',
])("narration without a word for you stays whole: %j", (reply) => {
  expect(cleanReply(reply, { speaker: ["Mirel"], others: ["Ana", "Ben"] }, true).text).toBe(reply);
});

test.each([
  ["Mirel: 1\nThe tide turns.", "1\nThe tide turns."],
  ["Mirel: Mirel: 3 coins", "3 coins"],
  ["Mirel: 17\nAna: 14", "Mirel: 17\nAna: 14"],
  ["The tide turns.\nAna: Ana: 3", "The tide turns."],
])("a figure does not turn a label into a status line: %j", (reply, kept) => {
  expect(cleanReply(reply, { speaker: ["Mirel"], others: ["Ana"] }, true).text).toBe(kept);
});
