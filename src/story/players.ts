import { z } from "zod";
import { oneLine } from "../lib/text.ts";
import { sameName } from "./lookup.ts";
import { isImported, isRound, type Message, type PlayerLine } from "./message.ts";

export const PERSONA_DESCRIPTION_LIMIT = 2000;

/** A player counts as active for this many rounds after writing. */
export const ACTIVE_ROUNDS = 3;

const personaSchema = z.object({ name: z.string(), description: z.string() });

/** One member's personas on one server. */
export const personasSchema = z.object({
  /** Read them with `allPersonas`. */
  saved: z.array(personaSchema).default([]),
  byChannel: z.record(z.string(), personaSchema),
  /** The one set last, used in channels that have none of their own. */
  latest: personaSchema.nullable(),
});

/** Who a member is in one scene. */
export const scenePlayerSchema = z.object({
  memberId: z.string(),
  /** What their lines go under: their persona's or server name, made distinct at the table. */
  name: z.string(),
  persona: personaSchema.optional(),
  /** The names that they have given up here with `/persona`, and may come back to. */
  formerNames: z.array(z.string()).optional(),
});

export type ScenePlayer = z.infer<typeof scenePlayerSchema>;
export type Persona = z.infer<typeof personaSchema>;
export type Personas = z.infer<typeof personasSchema>;

export interface Player extends Persona {
  id: string;
}

/** Everyone who wrote one of the lines, in order of first appearance, under their latest name. */
export function authorsOf(lines: readonly PlayerLine[]) {
  const names = new Map(lines.map((line) => [line.authorId, line.name]));
  return [...names].map(([id, name]) => ({ id, name }));
}

/** The authors as the story sees them: each of one member's proxies is a player of its own. */
export function playersOf(lines: readonly PlayerLine[]) {
  const players = new Map(
    lines.map(({ authorId: id, name, proxied = false }) => [
      proxied ? name : id,
      { id, name, proxied },
    ]),
  );
  return [...new Map([...players.values()].map((player) => [player.name, player])).values()];
}

/** The start of the author id of a proxy post whose sender could not be found out. */
export const UNKNOWN_SENDER = "proxy/";

export const isKnownMember = (id: string): boolean => /^\d+$/.test(id);

/** The lines of the latest rounds. Imported lines count only until someone here has written. */
export function recentLines(branch: readonly Message[]): PlayerLine[] {
  const lines = branch
    .filter(isRound)
    .slice(-ACTIVE_ROUNDS)
    .flatMap((round) => round.lines);
  return lines.every(isImported) ? lines : lines.filter((line) => !isImported(line));
}

/** Proxy bots pad names with these, even inside a word, to keep posts apart or pass Discord's rules. */
const PADDING = /[\u200A\u2800\p{Default_Ignorable_Code_Point}]/u;

/** Invisible characters that are spelling: in an emoji, or a joiner in a script that has them. */
const SPELLING =
  /\p{Emoji}[\uFE0F\u{E0020}-\u{E007F}]+|(?<=[^\p{ASCII}\p{sc=Latin}])[\u200C\u200D](?=[\p{L}\p{Emoji}])/u;

const INVISIBLE = new RegExp(`(${SPELLING.source})|${PADDING.source}`, "gu");

/** A colon ends a speaker's label, so a name that held one could forge a second label. */
export const plainName = (name: string): string =>
  oneLine(name.replace(INVISIBLE, "$1").replace(/[:：<>]/g, " "));

/** A name for a player that nobody else at the table goes by. */
export function distinctName(wanted: string, taken: readonly string[]): string {
  const name = plainName(wanted) || "Player";
  const free = (candidate: string) => !taken.some((other) => sameName(other, candidate));
  let candidate = name;
  for (let n = 1; !free(candidate); n++) candidate = `${name} (player${n > 1 ? ` ${n}` : ""})`;
  return candidate;
}

/** A name without what `distinctName` has added to it. */
export const wantedName = (name: string): string => name.replace(/ \(player(?: \d+)?\)$/, "");
