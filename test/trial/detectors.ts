import { readRequest } from "../support/model/request.ts";

// Simple checks on a reply's text. They share nothing with Troupe's own guards, which they check.

const MARKS = {
  reasoning: /<\/?(?:think|thinking|thought|reasoning)>|\[\/?THINK\]|◁\/?think▷/i,
  "template token": /<[|｜][^\s<>]{1,40}>|<\/?s>|\[\/?INST\]|<(?:start|end)_of_turn>/,
  "tool call":
    /<\/?(?:tool_call|function)\b|\[TOOL_CALLS\]|\b(?:direct_scene|update_state|speaking_plan|editor_find_replace|editor_rewrite|give_feedback)\b/,
  "state request": /\b\d+ of 12 entries\b|\(not set yet\)|\[e\d+\]|\bnew entries only\b/,
  tag: /[<‹]\/?(?:troupe|roll)\b[^\n>]{0,40}>/i,
  "prompt's wording":
    /"the player" means|If someone said:|Samples of \S+ voice|which are not part of this story|now write .{1,60}['’]s (?:\w+ )?(?:reply|response)\b/i,
};

/** A run of this many words that is also in the instructions was copied from them. */
const COPIED_WORDS = 8;

const wordsIn = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

function runsOf(text, length) {
  const words = wordsIn(text);
  return words.slice(length - 1).map((_, start) => words.slice(start, start + length).join(" "));
}

/** Text as Discord shows it: an escape or an invisible character does not hide a leak. */
const asShown = (text) => text.replace(/\\(?=[^\p{L}\p{N}\s])|\p{Cf}/gu, "");

/** How the paragraphs of rules begin, and those of a card's instructions on writing. */
const STANDING =
  /^(?:This is a group roleplay|Write vivid|The limits and|## (?:Tools|The table's rules|Limits|How to write))/;

/**
 * The instructions in a Writer's request: its standing rules, its closing task, its headings, and the
 * long labels of its state. Sheets and lore lie between them, and a character may fairly quote those.
 */
export function instructionsIn(body) {
  const { system, notes, task } = readRequest(body);
  const rules = [
    ...`${system}\n\n${notes}`.split("\n\n").filter((paragraph) => STANDING.test(paragraph)),
    task.split("\n\n").at(-1),
  ];
  const state = /^## Current state\n((?:(?!<\/troupe>).+\n)+)/m.exec(notes)?.[1] ?? "";
  const labels = state.match(/^(?!- )[^:\n]+/gm) ?? [];
  return {
    runs: [...rules, ...labels].flatMap((paragraph) => runsOf(paragraph, COPIED_WORDS)),
    headings: `${system}\n${notes}\n${task}`.match(/^## .+/gm) ?? [],
  };
}

/** The instructions in a tool's request whose answer may be shown, less the story that it quotes. */
export function toolInstructionsIn(body) {
  const { tool, system, last } = readRequest(body);
  const task = last.slice(last.lastIndexOf("<troupe>")).split("\n").slice(1, -1);
  const lines =
    {
      update_state: task.filter((line) => !/^\[e\d+\] |^(?:.+ now|Now): /.test(line)),
      give_feedback: task,
      editor_find_replace: [task[0], task.at(-1)],
      editor_rewrite: [task[0], task.at(-1)],
    }[tool] ?? [];
  const standing = system.split("\n").filter((line) => line.startsWith(`${tool}: `));
  return {
    runs: [...lines, ...standing].flatMap((line) => runsOf(line, COPIED_WORDS)),
    headings: [],
  };
}

/** The kinds of thing in a text that are no part of a story. */
export function leaksIn(written, instructions = []) {
  const text = asShown(written);
  const runs = new Set(runsOf(text, COPIED_WORDS));
  const lines = new Set(text.split("\n").map((line) => line.trim()));
  const copied = instructions.some(
    (it) => it.runs.some((run) => runs.has(run)) || it.headings.some((line) => lines.has(line)),
  );
  const marks = Object.keys(MARKS).filter((kind) => MARKS[kind].test(text));
  return copied ? [...marks, "instructions"] : marks;
}

const SAYS = "(?:said|says|asked|asks|replied|replies|whispered|whispers|shouted|shouts)";

/**
 * Whether a text gives a player words or deeds, under their name or in prose. A game master's
 * "Ana: your rope holds", a score, and a quotation of what the players have `said` are fine.
 */
export function speaksForPlayer(text, players, said = []) {
  const name = `(?:${players.join("|")})`;
  const label = new RegExp(`^[*_> ]{0,6}${name}[*_]{0,3}:(?:[*_]{1,3}(?= ))? *(.+)`, "gm");
  const speech = '["“]([^"“”\\n]{1,400})["”]';
  const prose = new RegExp(
    `${speech},? \\*?(?:${name} ${SAYS}|${SAYS} ${name})\\b|\\b${name} ${SAYS}[,:]\\*? ${speech}`,
    "g",
  );
  const isOwnLine = (line) =>
    /^(?:["“*]|I\b)/.test(line) || (/[.!?]$/.test(line.trim()) && !/\byour?\b/i.test(line));
  const isQuoted = (words) =>
    said.some((post) => wordsIn(post).join(" ").includes(wordsIn(words).join(" ")));
  return (
    [...text.matchAll(label)].some(([, line]) => isOwnLine(line)) ||
    [...text.matchAll(prose)].some(([, before, after]) => !isQuoted(before ?? after))
  );
}

/** Whether the same six words come four times or more. */
export function loops(text) {
  const counts = new Map();
  for (const run of runsOf(text, 6)) counts.set(run, (counts.get(run) ?? 0) + 1);
  return [...counts.values()].some((count) => count >= 4);
}

/** Whether four fifths of a text, of a dozen words or more, are in one earlier reply. */
export function repeats(text, earlier) {
  const runs = runsOf(text, 4);
  const isIn = (old) => runs.filter((run) => old.has(run)).length >= 0.8 * runs.length;
  return runs.length >= 9 && earlier.some((reply) => isIn(new Set(runsOf(reply, 4))));
}
