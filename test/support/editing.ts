import { expect } from "vitest";
import { openTable } from "./table.ts";

export const PATCH = "editor_find_replace";
export const REWRITE = "editor_rewrite";
export const FEEDBACK = "give_feedback";

/** Replies are posted once, since discord.js waits out a streamed one's rate limit in real time. */
export const openUnstreamed = ({ set = "", ...options }) =>
  openTable({ ...options, set: `stream:final ${set}`.trim() });

export const editing = (id, keys) => ({
  id,
  field_type: "post_processing",
  description: `Apply ${id}.`,
  ...keys,
});

export const gated = (id, question, keys) =>
  editing(id, { post_processing_gate: question, ...keys });

export const feedback = (id, keys) => ({
  id,
  field_type: "feedback",
  description: `Give ${id}.`,
  ...keys,
});

export const cardWith = (name, ...interactive) => ({
  name,
  extensions: { orb: { fragments: { mood: [], interactive } } },
});

/** The Editor's answer, from `[find, replace]` pairs. */
export const patches = (...pairs) => ({
  patches: pairs.map(([find, replace]) => ({ find, replace })),
});

/** The draft that an Editor request was about. */
export const draftIn = ({ messages }) => messages.at(-2).content;

/** The Editor's request is the Writer's, then a draft, then a task. */
export function expectToExtend(request, writers) {
  expect(request.messages.slice(0, -2)).toEqual(writers.messages);
  expect(request.messages.slice(-2).map(({ role }) => role)).toEqual(["assistant", "user"]);
  expect(request.body.tools).toEqual(writers.body.tools);
}

/** Starts an exchange without waiting for its end. */
export async function opens({ ben, settled, tick }, text) {
  ben.posts(text);
  await settled();
  await tick(5);
}

export const inspected = async ({ ana }) => (await ana.runs("/inspect")).text;

/** The Inspector's pages for those steps of the latest exchange that `name` matches. */
export async function stepPages({ ana }, name) {
  const labels = ({ message }) => message.selects[0].options.map(({ label }) => label);
  const pages = [];
  for (const label of labels(await ana.runs("/inspect")).filter((it) => name.test(it))) {
    const { message } = await ana.runs("/inspect");
    await ana.picks(message, "Look closer", label);
    pages.push(message);
  }
  return pages;
}

export async function gateEntries(table) {
  const pages = await stepPages(table, /Gate/);
  return pages.map(({ text }) => JSON.parse(/```json\n(.*)```/s.exec(text)[1]));
}
