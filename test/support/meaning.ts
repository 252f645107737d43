import { RECALL_HEADING } from "../../src/pipeline/prompt/recalled.ts";
import { upload } from "./cards.ts";
import { character, HEADER, jsonl, player } from "./chats.ts";
import { startEmbedder } from "./embedder.ts";
import { openPinTable } from "./pins.ts";
import { rowsOf } from "./privacy.ts";

export const PROMISE = "I swear to bring your zircon before winter.";
/** It has the promise's meaning, and none of its words. */
export const QUESTION = "Which gem was pledged?";
export const RETORT = "Then I shall guard the quince orchard.";

/** The recalled part of a Writer's last message, to its end. Empty if nothing rode. */
export const recalledIn = (last) => last.split(RECALL_HEADING)[1] ?? "";

/** A chat of `length` dull messages to import, with the promise as its message `promiseAt`. */
export function chatWithPromise(length, promiseAt = 2) {
  const rows = Array.from({ length }, (_, index) => {
    const text = index === promiseAt ? PROMISE : `We pass milestone ${index} on the long road.`;
    return index % 2 ? character("Mirel", text) : player(text);
  });
  return upload(jsonl(HEADER, ...rows), "chat.jsonl");
}

/** A table whose host has a scripted Embedder, to which a zircon is a gem, and a quince a fruit. */
export async function openMeaningTable({ embedder: options, env, ...rest } = {}) {
  const embedder = await startEmbedder({ meanings: [/zircon|gem/, /quince|fruit/], ...options });
  const table = await openPinTable({ env: { ...embedder.env, ...env }, ...rest });
  const { ana, ben, model, told, lastReply } = table;
  /** Has all that was said so far leave the prompt. No exchange has searched it yet. */
  async function timePasses() {
    for (let day = 0; day < 4; day++) await told(`Day ${day}. ${"We walk on and on. ".repeat(20)}`);
    await ana.runs("/scene compress");
  }
  return {
    ...table,
    embedder,
    timePasses,
    /** Plays a round, and resolves with what was recalled for it. */
    recalls: async (text) => recalledIn(await told(text)),
    inspected: () => table.reads(ana, "/inspect"),
    warnings: () => table.logs.filter(({ level }) => level === "warn").map(({ msg }) => msg),
    /** The stored vectors' rows, by the id of their message. */
    async vectors() {
      const rows = (await rowsOf(table)).filter(({ key }) => key.includes(":vectors/"));
      return new Map(rows.map(({ key, value }) => [Number(key.split("/").at(-1)), value]));
    },
    /** Ben's promise is message 1 and Mirel's retort message 2. Both then leave the prompt. */
    async promiseLongAgo() {
      model.writes(RETORT);
      const promise = await ben.says(PROMISE);
      const retort = lastReply();
      await timePasses();
      return { promise, retort };
    },
    /** What it returns gives the texts that the Embedder has been sent since. */
    listen() {
      const sent = embedder.texts.length;
      return () => embedder.texts.slice(sent);
    },
  };
}

/** The same, once the promise is old and the story has been embedded. */
export async function openEmbedded(options) {
  const table = await openMeaningTable(options);
  const posts = await table.promiseLongAgo();
  await table.told("Hello.");
  return { ...table, ...posts };
}

/** For a scripted Embedder's `when`: a request for the story's vectors, and not for a query's. */
export const isBatch = (texts) => /^\w+: /.test(texts[0]);
export const isQuery = (texts) => !isBatch(texts);
