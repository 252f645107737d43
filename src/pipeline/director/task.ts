import { playersSection } from "../prompt/players.ts";
import { inert, instructions, section } from "../prompt/text.ts";
import type { Arguments, Work } from "../work.ts";
import type { Ask } from "./asks.ts";
import { DIRECT_SCENE } from "./tool.ts";

/** `earlier` is what the Director has already answered in this exchange's other calls. */
export function directorTask({ snapshot, entry }: Work, asks: readonly Ask[], earlier: Arguments) {
  const decided = [...earlier].map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const plans = asks.some(({ key }) => key === "speaking_plan");
  return instructions(
    playersSection(snapshot),
    section("The game master's note, to be followed", inert(entry.note)),
    section("Already decided", inert(decided.join("\n"))),
    `You are the Director. Write no story. Call ${DIRECT_SCENE} with these arguments and no others:`,
    !plans && "speaking_plan: []",
    ...asks.map(({ key, text }) => `${key}: ${text}`),
  );
}
