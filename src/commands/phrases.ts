import { button, buttons } from "../bot/components.ts";
import { literal } from "../bot/markdown.ts";
import { quoted, Refusal } from "../lib/refusal.ts";
import { bullets } from "../lib/text.ts";
import { changeServer } from "../servers/library/servers.ts";
import { MAX_PHRASE_LENGTH, phraseProblem, STARTER_PHRASES } from "../story/prose/phrases.ts";
import type { Call, Context } from "./kit/call.ts";
import { confirm } from "./kit/confirm.ts";
import { action, type Feature } from "./kit/declare.ts";
import { type LongText, longTextFields, readLongText } from "./kit/long-text.ts";
import { screen } from "./kit/screen.ts";

const TITLE = "Banned phrases";
const PHRASE_LIMIT = 500;
/** The most banned phrases that may be patterns, which cost far more to run than plain words. */
const PATTERN_LIMIT = 30;

const phrasesOf = ({ server }: Context) => server.settings.phrases ?? STARTER_PHRASES;

const asText = (context: Context): LongText => ({
  label: "Phrases",
  hint: "One to a line: plain words, or a /pattern/.",
  value: phrasesOf(context).join("\n"),
  max: PHRASE_LIMIT * (MAX_PHRASE_LENGTH + 1),
});

function readPhrases(text: string): string[] {
  const lines = text.split("\n").map((line) => line.trim());
  const phrases = [...new Set(lines.filter(Boolean))];
  const patterns = phrases.filter((it) => it.startsWith("/"));
  if (phrases.length > PHRASE_LIMIT || patterns.length > PATTERN_LIMIT) {
    throw new Refusal(
      `Phrases: a server may have ${PHRASE_LIMIT}, and ${PATTERN_LIMIT} of them patterns. Take some out.`,
    );
  }
  for (const phrase of phrases) {
    const problem = phraseProblem(phrase);
    if (!problem) continue;
    throw new Refusal(`Line ${lines.indexOf(phrase) + 1}, ${quoted(phrase)}: ${literal(problem)}`);
  }
  return phrases;
}

const phrasesScreen = screen({
  name: "phrases",
  access: "manager",
  async layout(call) {
    const { auditor, phrases } = call.server.settings;
    const off =
      "The Output Auditor is off, so these do nothing yet. Use `/server set auditor:true`.";
    return {
      title: TITLE,
      blocks: [
        auditor ? "The Editor rewords any sentence of a reply that holds one." : off,
        bullets(phrasesOf(call).map(literal)) || "None. Press Edit to add some.",
      ],
      rows: buttons(
        button("Edit", openEditor.id()),
        phrases && button("Restore the starter list", askToRestore.id()),
      ),
    };
  },
});

async function savePhrases(call: Call, phrases: string[] | undefined): Promise<void> {
  const server = await changeServer(call.store, call.serverId, (now) => ({
    ...now,
    settings: { ...now.settings, phrases },
  }));
  await phrasesScreen.open({ ...call, server }, [], "Saved.");
}

const save = action({
  name: "phrases-save",
  access: "manager",
  run: async (call, input) =>
    savePhrases(call, readPhrases(await readLongText(call, input, asText(call)))),
});

const openEditor = action({
  name: "phrases-edit",
  access: "manager",
  run: (call) =>
    call.answer.ask({ id: save.id(), title: TITLE, fields: longTextFields(asText(call)) }),
});

const restore = action({
  name: "phrases-restore",
  access: "manager",
  run: (call) => savePhrases(call, undefined),
});

const askToRestore = action({
  name: "phrases-ask",
  access: "manager",
  run: (call) =>
    confirm(call, "Replace this server's list with the starter list?", "Replace", restore.id()),
});

export const phrasesFeature: Feature = {
  commands: [
    phrasesScreen.command(
      "server phrases",
      "See and edit the phrases that the Output Auditor takes out",
    ),
  ],
  actions: [phrasesScreen, openEditor, save, askToRestore, restore],
};
