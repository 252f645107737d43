import { avatarLink } from "../../bot/avatar.ts";
import { block, bold, literal } from "../../bot/markdown.ts";
import { FILE_LIMIT, pack } from "../../formats/chat/packing.ts";
import { writeChat } from "../../formats/chat/write.ts";
import { activeBranch } from "../../formats/scene-file/branch.ts";
import { MESSAGE_LIMIT, type SceneFile } from "../../formats/scene-file/schema.ts";
import { writeSceneFile } from "../../formats/scene-file/write.ts";
import { readScene, type SceneReading } from "../../formats/scene-file.ts";
import { writeTranscript } from "../../formats/transcript.ts";
import { sceneAsFile } from "../../scenes/export.ts";
import { importScene } from "../../scenes/import.ts";
import type { Plan } from "../../scenes/import-plan.ts";
import { assertVacant } from "../../scenes/lifecycle.ts";
import { openScene } from "../../scenes/shelf.ts";
import { takeSnapshot } from "../../scenes/snapshot.ts";
import { ROOT } from "../../story/message.ts";
import { Refusal } from "../../story/refusal.ts";
import type { Scene } from "../../story/scene.ts";
import { setupCard } from "../../story/setups/index.ts";
import { counted, listOf } from "../../story/text.ts";
import type { Call } from "../kit/call.ts";
import { command } from "../kit/declare.ts";
import { choice, file, optional } from "../kit/options.ts";
import { bullets, report } from "../kit/report.ts";
import { assertPlayable, raiseCurtain } from "./curtain.ts";

/** The most that Discord lets a bot upload. */
const UPLOAD_LIMIT = 10 * 2 ** 20;

/** More players than this are counted rather than named. */
const PLAYERS_NAMED = 10;

const names = (all: readonly string[]) => listOf(all.map(literal));

function whatWasRead({ source, file }: SceneReading): string {
  const branch = activeBranch(file);
  const lines = branch.flatMap((message) => (message.kind === "round" ? message.lines : []));
  const replies = branch.filter(({ kind }) => kind === "reply").length;
  const hidden = file.hidden.length;
  const others = file.messages.length - branch.length;
  const players = [...new Set(lines.map(({ name }) => name))];
  const who = players.length > PLAYERS_NAMED ? counted(players.length, "name") : names(players);
  return [
    `Read ${counted(lines.length + replies + hidden, "message")} from a ${source === "troupe" ? "Troupe scene" : "SillyTavern chat"}.`,
    hidden > 0 && `Hidden from the cast, but kept for export: ${hidden.toLocaleString("en")}.`,
    others > 0 && `In other takes and branches: ${others.toLocaleString("en")} more.`,
    who && `Players: ${who}. To go on under a name, use \`/persona set\`.`,
    branch.at(-1)?.kind === "round" &&
      "A player spoke last: `/reply continue` has the cast answer.",
  ]
    .filter(Boolean)
    .join("\n");
}

function whatBecameOfIt({ source, remarks }: SceneReading, plan: Plan): string[] {
  const inLibrary = plan.cast.filter(({ id }) => !setupCard(id));
  const cast = (isNew: boolean) =>
    names(inLibrary.filter((it) => it.isNew === isNew).map(({ card }) => card.name));
  const created =
    source === "troupe"
      ? "Created from the file's cards"
      : "Created with only a name, for you to fill in with /character edit";
  const labels = (fragments: Plan["added"]) => names(fragments.map(({ label }) => label));
  return [
    block("Matched by name, and played from this server's cards", cast(false)),
    block(created, cast(true)),
    block("State fragments added to the server, and off in its other scenes", labels(plan.added)),
    block("Fragments that stay as this server defines them", labels(plan.differing)),
    block("Not used", bullets(remarks)),
  ];
}

async function adviceOnLength({ house }: Call, scene: Scene): Promise<string> {
  const { history } = await takeSnapshot(house, scene, scene.head);
  const { summaryAt = ROOT } = await house.store.tree(scene.id).get(scene.head);
  if ((history[0]?.parent ?? ROOT) <= summaryAt) return "";
  return "The story is longer than the model's context. The cast reads its end, and the stretch before that is summarised after the next reply, or now with `/scene compress`. Add what matters from earlier still with `/scene summary`.";
}

/** A file's links get the same check as typed ones. */
const withSafeAvatars = (file: SceneFile): SceneFile => ({
  ...file,
  cast: file.cast.map((role) => ({
    ...role,
    card: { ...role.card, avatarUrl: avatarLink(role.card.avatarUrl) ?? "" },
  })),
});

export const importCommand = command({
  name: "scene import",
  description: "Go on with a SillyTavern chat or an exported scene, here",
  access: "starter",
  options: { file: file("A solo or group chat as JSONL, or a file from /scene export") },
  async run(call, options) {
    const { house, store, channelId, actor, answer } = call;
    assertPlayable(call.channel);
    await assertVacant(store, channelId);
    const bytes = await call.download(options.file, FILE_LIMIT);
    const reading = await readScene(bytes, { now: house.clock.now() });
    const { scene, plan } = await importScene(house, withSafeAvatars(reading.file), call);
    const opened = await openScene(store, scene, channelId, actor.id).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      throw new Refusal(`${bold(scene.title)} is saved for \`/scene open\`. ${error.message}`);
    });
    try {
      const advice = await adviceOnLength(call, opened);
      await answer.tell(report([whatWasRead(reading), advice, ...whatBecameOfIt(reading, plan)]));
    } finally {
      await raiseCurtain(call, opened);
    }
  },
});

const FORMATS = {
  markdown: { write: writeTranscript, ending: "md", about: "The story as it now stands." },
  sillytavern: {
    write: writeChat,
    ending: "jsonl",
    about: "The story as it now stands, with takes as swipes. It has no state, summaries or cards.",
  },
  troupe: {
    write: writeSceneFile,
    ending: "troupe.jsonl",
    about:
      "`/scene import` reads this, here or on another server. It holds the cast's cards and all state, secrets included.",
  },
};

const fileName = (title: string) =>
  title
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu)
    ?.join("-") ?? "scene";

export const exportCommand = command({
  name: "scene export",
  description: "Download this scene: to read, for SillyTavern, or whole",
  access: "owner",
  options: {
    format: optional(
      choice("A transcript, a chat with swipes, or all of it, which is the default", [
        "markdown",
        "sillytavern",
        "troupe",
      ]),
    ),
  },
  async run({ house, store, scene, answer }, { format = "troupe" }) {
    const { write, ending, about } = FORMATS[format];
    const file = await house.exchanges.occupy(scene.id, (now) => sceneAsFile(store, now));
    const { gzipped, size, parts } = await pack(await write(file), UPLOAD_LIMIT);
    const name = `${fileName(scene.title)}.${ending}${gzipped ? ".gz" : ""}`;
    const count = file.messages.length - 1 + file.hidden.length;
    const notes = [
      about,
      scene.arrivals.length > 0 && "The round that is still open is not in it.",
      gzipped && "It is gzipped, to fit Discord's limit.",
      parts.length > 1 && `Join its ${parts.length} parts first: \`cat ${name}.0* > ${name}\`.`,
      format === "troupe" &&
        (size > FILE_LIMIT || count > MESSAGE_LIMIT) &&
        "Nothing is left out, but it is larger than `/scene import` takes. A checkpoint, which has one branch, is smaller.",
    ];
    for (const [index, data] of parts.entries()) {
      const part = parts.length > 1 ? `.${String(index + 1).padStart(3, "0")}` : "";
      const content = index === 0 ? notes.filter(Boolean).join("\n") : "";
      await answer.tell({ content, files: [{ name: name + part, bytes: data }] });
    }
  },
});
