// Reads LoCoMo (Maharana et al., 2024): long conversations, with questions whose evidence is labelled.

import { readFile } from "node:fs/promises";
import { batchesOf } from "../../src/lib/batches.ts";
import { jsonl } from "../../test/support/chats.ts";

/** Category 5 asks about what was never said, and so has nothing to recall. */
const HAS_EVIDENCE = [1, 2, 3, 4];

/** "1:56 pm on 8 May, 2023", as a time in UTC. */
function timeOf(text) {
  const [time, day] = text.split(" on ");
  return Date.parse(`${day.replace(",", "")} ${time} UTC`);
}

function sessionsOf(conversation) {
  const sessions = Object.keys(conversation).filter((key) => /^session_\d+$/.test(key));
  return sessions
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .map((key) => {
      const began = timeOf(conversation[`${key}_date_time`]);
      return conversation[key].map((turn, index) => ({ ...turn, at: began + index * 1000 }));
    });
}

function chatFile(turns, speakers, character) {
  const player = speakers.find((name) => name !== character);
  const posts = turns.map(({ speaker, text, at }) => ({
    name: speaker,
    is_user: speaker === player,
    mes: text,
    send_date: new Date(at).toISOString(),
  }));
  const header = { user_name: player, character_name: character, chat_metadata: {} };
  return { name: "chat.jsonl", data: jsonl(header, ...posts) };
}

/**
 * Each conversation as SillyTavern chats, with the questions that name at least one of its turns. Its
 * sessions are spread over up to `mostChats`.
 */
export async function readLocomo(path, mostChats = 1) {
  return JSON.parse(await readFile(path, "utf8")).map(({ conversation, qa }) => {
    const speakers = [conversation.speaker_a, conversation.speaker_b];
    const sessions = sessionsOf(conversation);
    const turns = sessions.flat();
    const questions = qa
      .filter(({ category }) => HAS_EVIDENCE.includes(category))
      .map(({ question, category, evidence }) => {
        // A few labels hold several ids.
        const ids = evidence.join(" ").match(/D\d+:\d+/g) ?? [];
        return { question, category, evidence: turns.filter((it) => ids.includes(it.dia_id)) };
      })
      .filter(({ evidence }) => evidence.length > 0);
    // Whoever spoke last is the character, so that a question is a round of its own.
    const files = batchesOf(sessions, Math.ceil(sessions.length / mostChats)).map((part) =>
      chatFile(part.flat(), speakers, turns.at(-1).speaker),
    );
    return { speakers, questions, files };
  });
}
