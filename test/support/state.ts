import { expect } from "vitest";
import { openTable } from "./table.ts";

export { isSummary, summaryFor } from "./model/summary.ts";

/** A one-value state fragment, as a file has it. */
export const value = (id, fields) => ({ id, field_type: "state", ...fields });
export const list = (id, fields) => value(id, { state_mode: "entries", ...fields });

export const number = (id, fields) => value(id, { state_mode: "number", ...fields });

export const EARLY = { state_update: "before_writer" };
export const MANUAL = { state_update: "manual" };

/** Runs `/scene compress`, and fails unless the model's answer became a chapter. */
export async function compresses(person) {
  expect((await person.runs("/scene compress")).text).toContain("The new chapter took in");
}

/** Every page of a screen, as one text. */
export async function allPages(person, { message }) {
  const pages = [message.text];
  while (message.controls.some(({ label, disabled }) => label === "Next" && !disabled)) {
    await person.presses(message, "Next");
    pages.push(message.text);
  }
  return pages.join("\n\n");
}

/** What `/scene summary` shows, by title: "Chapter 3", or for an arc "Chapters 1 to 2". */
export async function chaptersShown(person) {
  const text = await allPages(person, await person.runs("/scene summary"));
  const shown = [...text.matchAll(/^\*\*(Chapters? .+)\*\*\n(.+)/gm)];
  return Object.fromEntries(shown.map(([, title, summary]) => [title, summary]));
}

/** The State tab's entries under one label, each as "text (who, when)". */
export async function entriesShown(person, label) {
  const text = await allPages(person, await person.runs("/state show"));
  const section = text.split(/^(?=\*\*)/m).find((it) => it.startsWith(`**${label}**`));
  if (section === undefined) throw new Error(`The State tab has no ${label}:\n${text}`);
  return [
    ...section.matchAll(
      /^(?:\d+\. )?(.+)\n-# ((?:Agent|You|Its player|Carried|Starting value), .+)$/gm,
    ),
  ].map(([, entry, source]) => `${entry} (${source})`);
}

/** A scene with Mirel, whose Writer says "Mm." and whose Agent changes nothing unless scripted. */
export async function openStateTable(options) {
  const table = await openTable({ cast: ["Mirel"], set: "stream:final", ...options });
  const { ana, model, channel } = table;
  const { says } = ana;
  // Her next move comes after Discord's shortest rate limits, which the bot waits out in real time.
  ana.says = (text) => says(text).finally(() => table.discord.advance(5000));
  model.otherwise(({ tool }) => (tool ? {} : "Mm."));
  return {
    ...table,
    records: (changes) => model.calls("update_state", changes),
    directs: (changes, ...speakers) =>
      model.calls("direct_scene", { speaking_plan: speakers, ...changes }),
    entries: (label) => entriesShown(ana, label),
    /** The same, without who set them. */
    held: async (label) => (await entriesShown(ana, label)).map((it) => it.replace(/ \(.*/, "")),
    inspected: async () => allPages(ana, await ana.runs("/inspect")),
    told: () => model.writerRequests.at(-1).last,
    asked: (tool = "update_state") => model.requestsFor(tool).at(-1).last,
    /** Ana writes, and her round closes, but nothing waits for the answer. */
    async begins(text) {
      ana.posts(text);
      await table.settled();
      await table.tick(5);
    },
    retries: () =>
      ana.presses(
        channel.messages.findLast(({ buttons }) => buttons.includes("Retry")),
        "Retry",
      ),
  };
}

/** A fragment's History, newest first. */
export async function historyShown(person, fragment, more = "") {
  const { text } = await person.runs(`/state history fragment:${fragment} ${more}`.trim());
  return [...text.matchAll(/^- (.+)$/gm)].map(([, line]) => line);
}
