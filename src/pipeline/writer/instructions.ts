import { setupCard } from "../../content/setups/index.ts";
import { characterNoteOf } from "../../story/card.ts";
import type { Member } from "../../story/cast.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { OWN_MARKS } from "../echo.ts";
import { HOW_TO_FOLLOW } from "../judge/guidance.ts";
import type { Sections } from "../prompt/build.ts";
import { promptTexts } from "../prompt/build.ts";
import { contentRulesSection } from "../prompt/content-rules.ts";
import { currentMacros, expand, expandFor } from "../prompt/expand.ts";
import { whoThePlayerIs } from "../prompt/players.ts";
import { sheetOf } from "../prompt/sheets.ts";
import { OPENING_RULE, STANDING_RULES } from "../prompt/system.ts";
import type { PassContext } from "../work.ts";
import { aboveExactLines, beforeExactWords } from "./exact-words.ts";
import { ALL_ADVICE } from "./flaws.ts";
import { sheetRunsOf } from "./sheet-runs.ts";
import { closingTask, LENGTH_ADVICE, replyOrder } from "./task.ts";
import { plainWords, WordRuns } from "./word-runs.ts";

/** This many words in a row are a copy. So is a shorter sentence, unless it is too short to be rare. */
const RUN = 8;
const SHORTEST_SENTENCE = 6;

/** Fewer words before a colon are the key of a status line. */
const SHORTEST_ORDER = 4;

/** A card's prompt also states facts of the story, which a reply may repeat. These words mark an order. */
const ABOUT_WRITING =
  /\b(?:repl(?:y|ies)|respon(?:d|ses?)|messages?|writ(?:e|ing)|narrat\w+|describ\w+|roleplay\w*|characters?|players?|user|char|prose|paragraphs?|sentences?|lines|block|format\w*|tense)\b/i;
const OPENS_ORDER = /^(?:Always|Never|Avoid|Do not|Don t)\b/;

const HEADING = /^## .*\S/gm;

/** What every Writer is told. */
const ALWAYS_TOLD = new WordRuns([
  ...[STANDING_RULES, HOW_TO_FOLLOW, LENGTH_ADVICE, ...ALL_ADVICE].flatMap(ownRunsIn),
  // The prompt's first order is copied most, and often no further than this.
  plainWords(OPENING_RULE),
]);

/**
 * Finds where a reply goes on to copy out Troupe's instructions, its card's, or its sheet. What
 * follows them in a prompt is secrets and hidden state, so nothing from there on may be shown.
 */
export class InstructionFinder {
  readonly #told: WordRuns;
  readonly #headings: ReadonlySet<string>;
  readonly #stateLabels: readonly string[];

  /** Troupe's headings in the system text and in the Writer's `task` count as instructions too. */
  constructor(context: PassContext, member: Member, sections: Sections) {
    const { snapshot, prefix, models } = context;
    const { system, last } = promptTexts(prefix, sections, models);
    const prompt = `${system}\n${last}`;
    const authored = authoredHeadings(context, member);
    const headings = prompt.match(HEADING)?.filter((heading) => !authored.has(heading)) ?? [];
    this.#headings = new Set(headings);
    this.#stateLabels = longStateLabels(context).filter((label) => last.includes(label));
    const own = [
      // A heading this long is an order in itself, and is known without its marks.
      ...headings.filter((heading) => plainWords(heading).length > RUN),
      contentRulesSection(snapshot),
      closingTask(member.name),
      setupCard(member.id)?.postHistory ?? "",
    ];
    const { postHistory, systemPrompt } = member.card;
    const runs = [...own.flatMap(ownRunsIn), ...[postHistory, systemPrompt].flatMap(ordersIn)];
    this.#told = new WordRuns([
      // What a roll of the dice means is for the players to hear.
      ...runs.filter((words) => !/\d/.test(words.join(""))),
      ...[...replyOrders(member.name), whoThePlayerIs(snapshot)].map(plainWords),
      ...sheetRunsOf(member, currentMacros(snapshot)),
    ]);
  }

  /** The text before the first copied line. Unless it is `finished`, half a heading is held back. */
  before(text: string, finished: boolean): { kept: string; copied: string | undefined } {
    const lines = text.split("\n");
    const isOpen = (index: number) => !finished && index === lines.length - 1;
    const at = lines.findIndex(
      (line, index) =>
        this.#copyIn(line) !== undefined || (!isOpen(index) && this.#headings.has(line.trim())),
    );
    if (at === -1) {
      const last = lines.at(-1)?.trim() ?? "";
      const openings = [...this.#headings, ...this.#stateLabels];
      const held = !finished && last && openings.some((it) => it.startsWith(last));
      return { kept: held ? lines.slice(0, -1).join("\n").trimEnd() : text, copied: undefined };
    }
    const line = lines[at] ?? "";
    const story = /^.*[.!?…。]["”*_]*(?=\s|$)/.exec(line.slice(0, this.#copyIn(line) ?? 0))?.[0];
    const kept = [...lines.slice(0, at), story ?? ""].join("\n").trimEnd();
    return { kept, copied: text.slice(kept.length) };
  }

  /** Where a line's first copied words begin. */
  #copyIn(line: string): number | undefined {
    if (this.#stateLabels.some((label) => isLabelled(line, label))) return 0;
    const starts = [
      OWN_MARKS.exec(line)?.index,
      ALWAYS_TOLD.indexIn(line),
      this.#told.indexIn(line),
    ];
    return starts.filter((start) => start !== undefined).sort((a, b) => a - b)[0];
  }
}

/** How the closing task opens, and how a model rewords that to give itself another turn. */
const replyOrders = (name: string): string[] =>
  ["reply", "new reply", "next reply", "response"].map((words) =>
    replyOrder(name).replace(/reply$/, words),
  );

/** An injection label this long is no key of a status block. It tells the model what to do with state. */
const longStateLabels = ({ snapshot }: PassContext): string[] =>
  ofType(snapshot.fragments, "state")
    .map((fragment) => expandFor(fragment, fragment.injectionLabel.trim(), snapshot))
    .filter((label) => plainWords(label).length > RUN);

/** The same words may open a sentence of the story, so they count only where they stand as a label. */
function isLabelled(line: string, label: string): boolean {
  const [before = "", after] = line.split(label);
  return after !== undefined && /^[\s*_#>-]*$/.test(before) && /^[*_]*(?: \(.*\))?:/.test(after);
}

/** The headings that people wrote or the story has, which may be part of a form for each reply. */
function authoredHeadings({ snapshot, lore, start }: PassContext, member: Member): Set<string> {
  const { card } = member;
  const { occasion } = start;
  const macros = currentMacros(snapshot);
  const texts = [
    ...[card.systemPrompt, card.postHistory, characterNoteOf(card), snapshot.scene.premise].map(
      (text) => expand(text, macros, member),
    ),
    sheetOf(member, macros),
    ...lore.map(({ text }) => text),
    snapshot.summary,
    occasion.kind === "retake" ? occasion.previous : "",
  ];
  return new Set(texts.join("\n").match(HEADING));
}

function runsIn(sentence: string): string[][] {
  const words = plainWords(sentence);
  if (words.length < SHORTEST_SENTENCE) return [];
  const starts = Math.max(1, words.length - RUN + 1);
  return Array.from({ length: starts }, (_, start) => words.slice(start, start + RUN));
}

/** A quotation stays in the sentence that gives it, however many sentences it has itself. */
function sentencesIn(text: string): string[] {
  const joined = text.replace(/"[^"\n]*"|“[^”\n]*”/g, (quote) => quote.replaceAll(". ", " "));
  return joined.split(/\n|(?<=\.) /);
}

/** Runs cross the ends of sentences, so that one too short to be rare is known by its neighbour. */
function ownRunsIn(instructions: string): string[][] {
  const short = sentencesIn(instructions).filter((it) => plainWords(it).length < RUN);
  return [...instructions.split("\n"), ...short].flatMap(runsIn);
}

/** The runs in a card's prompt that only an order has. */
function ordersIn(prompt: string): string[][] {
  return sentencesIn(aboveExactLines(prompt)).flatMap((sentence) => {
    const words = plainWords(beforeExactWords(sentence)).length;
    const runs = words < SHORTEST_ORDER ? [] : runsIn(sentence).slice(0, words - 1);
    return runs.filter((run) => isOrder(run.join(" ")));
  });
}

const isOrder = (words: string) => ABOUT_WRITING.test(words) || OPENS_ORDER.test(words);
