// How much of what a question needs is in the Writer's prompt, long after it was said.

import { setTimeout as sleep } from "node:timers/promises";
import { oneLine } from "../../src/lib/text.ts";
import { estimateTokens } from "../../src/models/tokens.ts";
import {
  OTHER_SCENES_HEADING,
  RECALL_HEADING,
  VISITS_HEADING,
} from "../../src/pipeline/prompt/recalled.ts";
import { startModel } from "../../test/support/model/index.ts";
import { count } from "../support/figures.ts";
import { isFinal, openTestbed, timeReply } from "../support/testbed.ts";
import { readLocomo } from "./locomo.ts";

const CONTEXT = 8192;

/** Rounds that call for nothing. */
const SMALL_TALK = [
  "Hello!",
  "ok",
  "I nod and sit down.",
  "*smiles*",
  "Thanks, that sounds good.",
  "Good morning, everyone.",
  "How are you doing today?",
  "What do you think?",
  "Sure, let's go.",
  "Hmm. Go on.",
  "I shrug and take another sip.",
  "I look around the room and wait.",
  "Wait, what?",
  "Fair enough, I suppose.",
  "Yikes, that's rough.",
  "I take off my coat and hang it by the door.",
];

const SUMMARY_SENTENCES = [
  "A and B caught up on what had happened since they last spoke.",
  "A told of recent news, and B asked how it had felt.",
  "B then described some plans, which A encouraged.",
  "They compared their worries and agreed that such things took patience.",
  "Before parting, A and B promised to keep each other informed.",
];

/** A summary of about the asked length. It holds no evidence, so only recall can bring that. */
function summaryFor({ last }, [a, b]) {
  const asked = Number(/at most (\d+) words/.exec(last)?.[1] ?? 100);
  const sentences = [];
  while (sentences.join(" ").split(" ").length < asked * 0.85) {
    const sentence = SUMMARY_SENTENCES[sentences.length % SUMMARY_SENTENCES.length];
    sentences.push(sentence.replace(/\bA\b/, a).replace(/\bB\b/, b));
  }
  return sentences.join(" ");
}

const isSummary = ({ last }) => last.includes("write a summary");

/** A prompt labels each line of a turn, and each part of a long one. */
const isInPrompt = ({ speaker, text }, prompt) =>
  oneLine(prompt.replaceAll(`\n${speaker}: `, "\n")).includes(oneLine(text));

/** In a campaign a speaker is told of their other scenes, whatever the round says. */
const FOUND = [OTHER_SCENES_HEADING, RECALL_HEADING];

function tokensRecalled({ notes }, headings = [VISITS_HEADING, ...FOUND]) {
  const at = notes.search(`## (?:${headings.join("|")})`);
  return at === -1 ? 0 : estimateTokens(notes.slice(at, notes.lastIndexOf("\n</troupe>")));
}

/** Resolves once the bot has all but stopped working. */
async function untilQuiet(bot, quietMs) {
  for (;;) {
    const before = await bot.usage();
    await sleep(quietMs);
    if ((await bot.usage()).cpuMs - before.cpuMs < 30) return;
  }
}

/**
 * Imports a conversation, as a campaign if it has several files. Gives a function that asks one thing
 * in its last scene, and then undoes it.
 */
async function importConversation({ testbed, model }, { files, speakers }) {
  const { player, channels } = testbed.addServer(files.length);
  const channel = channels.at(-1);
  const run = async (line, options, where = channel) =>
    (await player.run(where, line, options)).done();
  model.otherwise((asked) => {
    if (asked.tool) return {};
    return isSummary(asked) ? summaryFor(asked, speakers) : "Let me think about that.";
  });
  if (files.length > 1) await run("/campaign start name:Saga");
  for (const [index, file] of files.entries()) {
    testbed.discord.advance(60_000);
    await run("/scene import", { file }, channels[index]);
    if (files.length === 1) break;
    const { text } = await run("/campaign join campaign:Saga", {}, channels[index]);
    if (!text.includes("part of")) throw new Error(`Could not join the campaign: ${text}`);
  }
  await run("/scene set wait:0 stream:final");
  return async (text) => {
    // Past the channel's own rate limits.
    testbed.discord.advance(60_000);
    await timeReply(player, channel, text, isFinal);
    let undone = await run("/reply undo");
    // The exchange ends a moment after its reply is shown.
    while (undone.text.includes("is being written")) undone = await run("/reply undo");
    if (undone.text !== "Undone.") throw new Error(`Could not undo a question: ${undone.text}`);
    return model.requests.splice(0).findLast((asked) => !asked.tool && !isSummary(asked));
  };
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const share = (value) => `${(100 * value).toFixed(1)}%`;
const meanShare = (answers) => mean(answers.map(({ found, of }) => found / of));

function resultsOf(conversations, smallTalk, embedded, scenes) {
  const answers = conversations.flat();
  const least = embedded ? 0.85 : 0.78;
  const byCategory = [1, 2, 3, 4].map((it) => answers.filter(({ category }) => category === it));
  const turns = answers.flatMap(({ found, of }) =>
    Array.from({ length: of }, (_, n) => +(n < found)),
  );
  const rode = smallTalk.filter(({ tokens }) => tokens > 0);
  return [
    {
      measure: `Evidence in the prompt, ${embedded ? "with embeddings" : "by words alone"}${scenes > 1 ? ", in a campaign" : ""}`,
      target: `at least ${100 * least}%`,
      figure: `${share(meanShare(answers))} of a question's turns, over ${count(answers.length)} questions`,
      met: meanShare(answers) >= least,
      details: [
        `By conversation: ${conversations.map(meanShare).map(share).join(", ")}`,
        `By category, 1 to 4: ${byCategory.map(meanShare).map(share).join(", ")}`,
        `Of all ${count(turns.length)} turns together: ${share(mean(turns))}`,
      ],
    },
    {
      measure: "Tokens recalled for a question",
      figure: `mean ${count(mean(answers.map(({ tokens }) => tokens)))}, most ${Math.max(...answers.map(({ tokens }) => tokens))}`,
      details: [],
    },
    {
      measure: "Small talk for which something was recalled",
      figure: `${rode.length} of ${smallTalk.length} rounds`,
      details: [...new Set(rode.map(({ text }) => text))],
    },
  ];
}

/** `embedding` has the `url` and `name` of an embedding model, or neither. */
export async function measureRecall(dist, { locomo, embedding, scenes }) {
  if (!locomo) {
    const figure = "skipped. Give it the path of LoCoMo's JSON file with --locomo";
    return [{ measure: "Evidence in the prompt", figure, details: [] }];
  }
  const data = await readLocomo(locomo, scenes);
  const [testbed, model] = await Promise.all([openTestbed(dist), startModel()]);
  model.otherwise(() => "Hello.");
  const bot = await testbed.start({
    MODEL_URL: model.url,
    MODEL_NAME: model.name,
    MODEL_CONTEXT: String(CONTEXT),
    ...(embedding.url && { EMBEDDING_URL: embedding.url, EMBEDDING_NAME: embedding.name }),
  });
  const conversations = [];
  const smallTalk = [];
  try {
    for (const conversation of data) {
      const ask = await importConversation({ testbed, model }, conversation);
      // The first exchanges start the chapters and the vectors, which a story that was played has.
      // One exchange embeds up to ten other scenes.
      for (let scene = 0; scene < conversation.files.length; scene += 5) {
        await ask(SMALL_TALK[0]);
        // The bot is idle too while an embedding model reads a batch.
        await untilQuiet(bot, embedding.url ? 8000 : 2000);
      }
      for (const text of SMALL_TALK)
        smallTalk.push({ text, tokens: tokensRecalled(await ask(text), FOUND) });
      const answers = [];
      for (const { question, category, evidence } of conversation.questions) {
        const request = await ask(question);
        const found = evidence.filter((turn) => isInPrompt(turn, request.text)).length;
        answers.push({ category, found, of: evidence.length, tokens: tokensRecalled(request) });
      }
      conversations.push(answers);
    }
  } finally {
    await bot.stop().finally(() => Promise.all([testbed.close(), model.close()]));
  }
  const results = resultsOf(conversations, smallTalk, Boolean(embedding.url), scenes);
  results[0].details.push(...bot.warnings.filter((it) => /embed/i.test(it)));
  return results;
}
