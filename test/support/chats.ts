/** Objects as the bytes of a JSON Lines file. */
export const jsonl = (...rows) =>
  Buffer.from(`${rows.map((row) => JSON.stringify(row)).join("\n")}\n`);

export const rowsIn = (data) =>
  data
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export const HEADER = { user_name: "Rook", character_name: "Mirel", chat_metadata: {} };

export const player = (mes, fields) => ({ name: "Rook", is_user: true, mes, ...fields });

export const character = (name, mes, fields) => ({ name, is_user: false, mes, ...fields });

/** A group chat with one of everything. */
export const GROUP_CHAT = [
  { ...HEADER, chat_metadata: { scenario: "A café at dusk.", note_prompt: "Be brief." } },
  character("Mirel", "Welcome, Rook.", {
    send_date: "March 3, 2024 4:05pm",
    swipes: ["Go away, {{user}}.", "Welcome, {{user}}."],
    swipe_id: 1,
  }),
  player("Two teas.", { send_date: 1709482000000 }),
  character("Mirel", "The key is under the mat.", { is_system: true }),
  character("System", "Rain begins.", { extra: { type: "narrator" } }),
  player("And a crêpe?"),
  character("Mirel", "Coming up.", { extra: { gen_id: 77 } }),
  character("Osk", "We are out.", {
    swipes: ["We have plenty.", "We are out.", "Ask her."],
    swipe_id: 1,
    extra: { gen_id: 77 },
  }),
];

const at = 1_700_000_000_000;

/** A file in format 1, which every later release must read. Add to it, but never change it. */
export const FORMAT_1 = [
  {
    kind: "troupe-scene",
    format: 1,
    title: "The Café",
    premise: "Dusk.",
    startedAt: at,
    seed: "5eed",
    note: "Slow down.",
    settings: { replies: "rotate", maxReplies: 2, rounds: "quick", wait: 1.5, fairDice: true },
    switches: [{ fragment: "mood/tense", on: true }],
    head: 40,
    leftBehind: [60],
  },
  { kind: "character", card: { name: "Mirel", description: "Keeps keys." }, sheet: "Tired." },
  { kind: "character", card: { name: "Osk", nickname: "Cook" }, muted: true },
  {
    kind: "fragment",
    fragment: { type: "state", id: "debts", label: "Debts", mode: "entries", update: "manual" },
  },
  { kind: "root", id: 0, at },
  { kind: "reply", id: 10, parent: 0, at, name: "Mirel", text: "Welcome.", summary: "They met." },
  {
    kind: "round",
    id: 20,
    parent: 10,
    next: 30,
    at,
    lines: [{ name: "Rook", text: "Two teas.", at, editedAt: at, replyTo: "Mirel" }],
  },
  {
    kind: "reply",
    id: 30,
    parent: 20,
    at,
    name: "Mira",
    character: "Mirel",
    text: "That is two coins.",
    shown: "Ça fait deux pièces.",
    feedback: [{ id: "hint", heading: "Hint", text: "Haggle." }],
    exchange: 1,
    ledger: { rested: { "mood/tense": 2 }, acted: ["interactive/debts"], moods: ["tense"] },
    changes: [
      {
        fragment: "debts",
        label: "Debts",
        op: "add",
        entry: "e1",
        text: "Rook owes two coins",
        when: "correction",
        exchange: 1,
      },
    ],
  },
  { kind: "reply", id: 40, parent: 30, at, name: "Osk", text: "Three.", exchange: 1, turn: 1 },
  { kind: "silence", id: 50, parent: 20, at, exchange: 2 },
  {
    kind: "reply",
    id: 60,
    parent: 50,
    at,
    name: "Fate",
    narration: true,
    text: "Rain.",
    exchange: 3,
  },
  { kind: "hidden", after: 20, role: "player", name: "Rook", text: "brb", at, otherTakes: ["afk"] },
  { kind: "end" },
];

/** Format 1 again, with what a table adds to a story. The same holds for it. */
export const FORMAT_1_TABLE = [
  {
    ...FORMAT_1[0],
    settings: { rounds: "everyone", timeLimit: 30, lines: "Spiders" },
    head: 2,
    leftBehind: [],
  },
  { kind: "character", card: { name: "Mirel", groupGreetings: ["Hello, all."] } },
  { kind: "fragment", fragment: { type: "state", id: "health", label: "Health", scope: "player" } },
  { kind: "root", id: 0, at },
  {
    kind: "round",
    id: 1,
    parent: 0,
    at,
    lines: [
      { name: "Rook", text: "", at, attachments: ["map.png"] },
      { name: "Wren", text: "Mine.", at, quote: { name: "Rook", text: "" } },
      { name: "Wren", text: "rolled 2d6+1 and got 9", at, roll: true },
    ],
  },
  {
    kind: "reply",
    id: 2,
    parent: 1,
    at,
    name: "Mirel",
    text: "It tears.",
    narrated: true,
    outcomes: ["Outcome (Wren): mixed"],
    changes: [
      {
        fragment: "health@Rook",
        label: "Health (Rook)",
        op: "set",
        entry: "e1",
        text: "Cut",
        when: "correction",
        exchange: 0,
      },
    ],
  },
  { kind: "end" },
];
