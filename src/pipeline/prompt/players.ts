import { inert } from "../../models/inert.ts";
import { listOf, oneLine } from "../../story/text.ts";
import type { Snapshot } from "../snapshot.ts";
import { ANY_PLAYER } from "./expand.ts";
import { section } from "./text.ts";

export function playersSection({ players }: Snapshot): string {
  if (players.length === 0) return "";
  const lines = players.map(({ name, description }) =>
    inert(description ? `- ${name}, described as: ${oneLine(description)}` : `- ${name}`),
  );
  const names = inert(listOf(players.map(({ name }) => name)));
  return section("Players' characters", `${lines.join("\n")}\n"${ANY_PLAYER}" means ${names}.`);
}
