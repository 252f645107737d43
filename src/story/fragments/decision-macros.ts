import { isText, type Macro, parseTemplate, type TemplatePiece } from "../macro-syntax.ts";

const SITUATION_VALUES = [
  "last_message",
  "lastmessage",
  "last_assistant_message",
  "recent_history",
  "description",
];
/** Macros of later revisions of Orb that Troupe cannot fill. Left in, they would mislead the Judge. */
export const UNFILLED_MACROS = ["state", "scene_guidance"];
const NOTES = ["//", "comment", "hidden_key"];
const HISTORY = /^recent_history(?:::(?:[1-9]|[1-4]\d|50))?$/i;

/** Every macro that could be expanded, and whether it is in an option of `random` or `pick`. */
export function macrosIn(template: string) {
  const found: { macro: Macro; inOption: boolean }[] = [];
  const collect = (pieces: readonly TemplatePiece[], inOption: boolean) => {
    for (const piece of pieces) {
      if (isText(piece) || piece.kind !== "macro" || NOTES.includes(piece.name)) continue;
      found.push({ macro: piece, inOption });
    }
  };
  collect(parseTemplate(template), false);
  // The list grows as it is walked, so no depth of nesting can overflow the stack.
  for (const { macro, inOption } of found) {
    collect(macro.argument, inOption || macro.name === "random" || macro.name === "pick");
  }
  return found;
}

/** What is wrong with the macros in one of a decision's texts, if anything. */
export function macroMisuse(template: string, place: "situation" | "elsewhere") {
  for (const { macro, inOption } of macrosIn(template)) {
    if (!SITUATION_VALUES.includes(macro.name)) continue;
    const name = `\`{{${macro.name}}}\``;
    if (place === "elsewhere") return `cannot use ${name}, which only the Situation has`;
    if (inOption) return `must keep ${name} outside random and pick options`;
    if (macro.name === "recent_history" && !HISTORY.test(macro.source.slice(2, -2).trim())) {
      return `must give ${name} a count from 1 to 50, as in \`{{recent_history::10}}\`, or none`;
    }
  }
  return undefined;
}
