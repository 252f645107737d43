import { listOf, oneLine } from "../../lib/text.ts";
import { inert } from "../../models/inert.ts";
import type { Snapshot } from "../snapshot.ts";
import { ANY_PLAYER } from "./expand.ts";
import { section } from "./text.ts";

/** Cards say "the player", which a group's prompt has to explain. */
export function whoThePlayerIs({ players }: Snapshot): string {
  if (players.length === 0) return "";
  return `"${ANY_PLAYER}" means ${inert(listOf(players.map(({ name }) => name)))}.`;
}

export function playersSection(snapshot: Snapshot): string {
  const { players } = snapshot;
  if (players.length === 0) return "";
  const lines = players.map(({ name, description }) =>
    inert(description ? `- ${name}, described as: ${oneLine(description)}` : `- ${name}`),
  );
  return section("Players' characters", [...lines, whoThePlayerIs(snapshot)].join("\n"));
}
