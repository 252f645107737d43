import { MessageFlags } from "discord.js";
import { clip, listOf, oneLine } from "../../lib/text.ts";
import type { WaitReason } from "../../models/wait-reason.ts";
import { castOf } from "../../scenes/cast.ts";
import { fragmentsIn } from "../../scenes/fragments.ts";
import { activeLines } from "../../scenes/players.ts";
import { fragmentStatesOf, isShownToTable } from "../../scenes/state.ts";
import type { Store } from "../../storage/store.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { awaitedPlayers, timeLimitOf } from "../../story/rounds.ts";
import { isOpen, type Scene } from "../../story/scene.ts";
import { bold, literal } from "../markdown.ts";
import { isReplyComing, stopControls } from "./controls.ts";
import { limitPosts } from "./limit-posts.ts";
import type { PostWriter } from "./post-writer.ts";
import { ignoreGonePost, type Sender } from "./senders.ts";
import { isWaitingPost, waitingPosts } from "./waiting.ts";

const BOARD_LIMIT = 1900;

/** Recorded as a status post's text during an edit. No real text equals it. */
const UNKNOWN = "?";

/** The texts of the bot's status posts, by name. An empty text means that there is no such post. */
export type StatusPosts = Record<"board" | "xCard" | "status", string>;

async function statusOf(store: Store, scene: Scene): Promise<string> {
  const { status, arrivals, settings, called, underway } = scene;
  const head = await store.tree(scene.id).get(scene.head);
  const nobodyCanAnswer =
    head.kind === "silence" && (await castOf(store, scene)).every(({ muted }) => muted);
  if (nobodyCanAnswer && isOpen(scene))
    return "-# Nobody can answer. The owner can use `/cast add` or `/cast unmute`.";
  const writing = underway && !underway.failure;
  if (
    status !== "playing" ||
    arrivals.length === 0 ||
    called ||
    writing ||
    settings.replies === "manual"
  )
    return "";
  if (settings.rounds === "go") return "-# The cast answers when someone uses `/go`.";
  const names = awaitedPlayers(scene, await activeLines(store, scene)).map(({ name }) => name);
  if (names.length === 0) return "";
  const limit = `<t:${Math.ceil(timeLimitOf(scene) / 1000)}:R>`;
  return `-# Waiting for ${literal(clip(listOf(names), 500))} to write or \`/pass\`. The story goes on ${limit}.`;
}

async function boardOf(store: Store, scene: Scene, shown: boolean): Promise<string> {
  const { defined } = await fragmentsIn(store, scene);
  if (!ofType(defined, "state").some((fragment) => isShownToTable({ fragment }))) return "";
  const standings = (await fragmentStatesOf(store, scene)).filter(isShownToTable);
  const lines = standings
    .filter(({ entries }) => entries.length > 0)
    .map(
      ({ label, entries }) =>
        `${bold(oneLine(label))}: ${literal(entries.map(({ text }) => oneLine(text)).join(" · "))}`,
    );
  // An undo may empty the board for a moment. Its post stays, so that it keeps its place.
  if (lines.length === 0) return shown && standings.length > 0 ? "-# Nothing is on the board." : "";

  const fitting: string[] = [];
  for (const line of lines)
    if ([...fitting, line].join("\n").length <= BOARD_LIMIT) fitting.push(line);
  return [
    ...fitting,
    ...(fitting.length < lines.length ? ["-# There is more: see `/state show`."] : []),
  ].join("\n");
}

export async function statusPostsOf(
  store: Store,
  scene: Scene,
  wait?: WaitReason,
): Promise<StatusPosts> {
  const posted = await store.postedStates.get(scene.id);
  const shown = posted?.statusPosts.board !== undefined;
  const fresh = isOpen(scene) && scene.steering?.fresh;
  return {
    board: await boardOf(store, scene, shown),
    xCard: fresh
      ? "-# The X-card was played. The story will move away from that. Write on when you are ready."
      : "",
    ...limitPosts(scene, posted),
    status: await statusOf(store, scene),
    ...waitingPosts(scene, posted, wait && (await isReplyComing(store, scene)) ? wait : undefined),
  };
}

/** Posts, edits in place or deletes each of these status posts. Others are left alone. */
export async function syncStatusPosts(
  writer: PostWriter,
  bot: Sender,
  scene: Scene,
  wanted: Partial<StatusPosts>,
): Promise<void> {
  for (const [name, content] of Object.entries(wanted)) {
    const { [name]: old, ...others } = writer.state.statusPosts;
    if (content === (old?.text ?? "")) continue;
    const showing = (text: string) => (postId: string) => ({
      statusPosts: { ...others, [name]: { postId, text } },
    });
    // The old text is forgotten first, so that a change whose answer is lost is made again.
    if (old) await writer.save(showing(UNKNOWN)(old.postId));
    if (content) {
      const edited = await (old &&
        bot.edit(old.postId, { content }).then(() => old.postId, ignoreGonePost));
      const components = isWaitingPost(name) ? stopControls(scene) : [];
      const body = { content, components, flags: MessageFlags.SuppressNotifications };
      await (edited
        ? writer.save(showing(content)(edited))
        : writer.postNotice(body, showing(content)));
    } else {
      if (old) await bot.remove(old.postId).catch(ignoreGonePost);
      await writer.save({ statusPosts: others });
    }
  }
}
