import { block, bold, literal } from "../../bot/markdown.ts";
import { clip, oneLine, percent } from "../../lib/text.ts";
import type { Exchange } from "../../story/exchange.ts";
import { RESOLUTIONS } from "../../story/fragments/types/decision.ts";
import type { Ruling } from "../../story/rulings.ts";

const BAR_LENGTH = 10;

const SOURCES: Record<Ruling["source"], string> = {
  asked: "The Judge was asked",
  reused: "The Judge's earlier answer was reused",
  kept: "An earlier take's outcome was kept",
};

const READERS = {
  director: "the Director",
  writer: "the Writer",
  both: "the Director and the Writer",
};

const titleOf = ({ label, player }: Ruling) => (player ? `${label} for ${player}` : label);

function bar(chance: number): string {
  const filled = Math.round(chance * BAR_LENGTH);
  return `\`${"█".repeat(filled)}${"░".repeat(BAR_LENGTH - filled)} ${percent(chance).padStart(4)}\``;
}

/** An outcome's name for people. Only a choice's outcomes have names that an author chose. */
function optionName({ resolution, levels }: Ruling, name: string): string {
  const meaning = levels?.[Number(name)];
  if (meaning) return `${name}: ${clip(oneLine(meaning), 60)}`;
  if (resolution !== "threshold" && resolution !== "roll") return name.replaceAll("_", " ");
  return name === "true" ? "Yes" : "No";
}

export function decisionsBlock({ judged }: Exchange): string {
  const lines = (judged?.rulings ?? []).map((ruling) => {
    const { outcome, options, answer, source } = ruling;
    const notes = [
      percent(answer.odds[options.indexOf(outcome)] ?? 0) + (answer.estimated ? ", estimated" : ""),
      ...(source === "asked" ? [] : [source]),
    ];
    return `- ${literal(titleOf(ruling))}: ${bold(optionName(ruling, outcome))} (${notes.join(", ")})`;
  });
  return block("Decisions", lines.join("\n"));
}

function rulingBlock(ruling: Ruling, situations: number): string {
  const { question, options, answer, outcome, draw, guidance } = ruling;
  const bars = options.map((name, index) => {
    const shown = optionName(ruling, name);
    return `${bar(answer.odds[index] ?? 0)} ${name === outcome ? `${bold(shown)} ◀` : literal(shown)}`;
  });
  const facts = [
    RESOLUTIONS[ruling.resolution][0],
    draw !== undefined && `drew ${draw.toFixed(3)}`,
    ruling.ownRoll && "no draw, since a player rolled",
    answer.score !== undefined && `score ${answer.score.toFixed(2)}`,
    answer.confidence !== undefined && `confidence ${answer.confidence.toFixed(2)}`,
    situations > 1 && `situation ${ruling.situation + 1}`,
  ];
  const estimated = answer.estimated ? " The odds are an estimate." : "";
  return [
    `${bold(titleOf(ruling))}: ${literal(question)}`,
    ...bars,
    `-# ${facts.filter(Boolean).join(" · ")}. ${SOURCES[ruling.source]}.${estimated}`,
    guidance
      ? `For ${READERS[ruling.inject]}: ${literal(guidance)}`
      : "This outcome has no guidance.",
  ].join("\n");
}

/** Shows each ruling with its odds, and then the situations that the Judge was given. */
export function rulingBlocks({ judged }: Exchange): string[] {
  const { rulings = [], situations = [] } = judged ?? {};
  return [
    ...rulings.map((ruling) => rulingBlock(ruling, situations.length)),
    ...situations.map((text, i) =>
      block(situations.length > 1 ? `Situation ${i + 1}` : "Situation", literal(text)),
    ),
  ];
}
