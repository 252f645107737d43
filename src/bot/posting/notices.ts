import { MessageFlags } from "discord.js";
import { counted } from "../../lib/text.ts";
import { STALE_TEXT } from "../../storage/posted-state.ts";
import { isRound } from "../../story/message.ts";
import { authorsOf } from "../../story/players.ts";
import { isNewerPost } from "../../story/rounds.ts";
import { button, buttons, customId } from "../components.ts";
import { literal, nameList } from "../markdown.ts";
import { CONTROLS, stopControls } from "./controls.ts";
import type { PostWriter } from "./post-writer.ts";
import { ignoreGonePost } from "./senders.ts";
import { type StatusPosts, WAITING_PREFIX } from "./status-posts.ts";

// The bot's own posts in a scene: the notice that an exchange failed, the notice that players'
// messages have left the branch, and the status posts. Each is deleted when it no longer applies.

/** How many old off-branch notices are remembered, and so can still be deleted. */
const PAST_NOTICES_KEPT = 50;

export async function removeFailureNotice(writer: PostWriter) {
  const { underway } = writer.scene;
  const notice = writer.state.failureNotice;
  if (!notice || (underway?.failure && underway.exchange === notice.exchange)) return;
  await writer.removeNotice(notice, { failureNotice: null });
}

export async function postFailureNotice(writer: PostWriter) {
  const { id, underway } = writer.scene;
  if (!underway?.failure || writer.state.failureNotice) return;
  const { exchange, failure } = underway;
  const retry = button("Retry", customId(CONTROLS.retry, id, exchange), "primary");
  const content = `-# ${literal(failure)} Nothing you wrote is lost.`;
  const body = { content, components: buttons(retry) };
  await writer.postNotice(body, (postId) => ({ failureNotice: { postId, exchange } }));
}

/** Takes a round that has joined the branch out of the off-branch notices. */
export async function noteRoundOnBranch(writer: PostWriter, id: number, lastPostId: string) {
  const past = writer.state.pastOffBranchNotices.find(({ rounds }) => rounds.includes(id));
  if (past) {
    // The old notice is no longer true. Its other rounds join the current one.
    await writer.removeNotice(past, {
      pastOffBranchNotices: writer.state.pastOffBranchNotices.filter((it) => it !== past),
      offBranch: [...writer.state.offBranch, ...past.rounds],
    });
  }
  const { offBranch, offBranchNotice, pastOffBranchNotices } = writer.state;
  if (offBranch.includes(id)) {
    await writer.save({ offBranch: offBranch.filter((other) => other !== id) });
  } else if (offBranchNotice && isNewerPost(lastPostId, offBranchNotice.postId)) {
    // The story has gone on below the notice, so the notice stays where it is.
    const all = [...pastOffBranchNotices, { postId: offBranchNotice.postId, rounds: offBranch }];
    const kept = all.slice(-PAST_NOTICES_KEPT);
    await writer.save({ offBranch: [], offBranchNotice: null, pastOffBranchNotices: kept });
  }
}

/** Keeps the notice of players' messages that have left the story, since they are never deleted. */
export async function syncOffBranchNotice(writer: PostWriter): Promise<void> {
  const tree = writer.store.tree(writer.scene.id);
  const { offBranch, offBranchNotice, lastBeforeRun } = writer.state;
  const rounds = (await Promise.all(offBranch.map((id) => tree.get(id)))).filter(isRound);
  const lines = rounds
    .filter(({ id }) => id > lastBeforeRun)
    .sort((a, b) => a.id - b.id)
    .flatMap((round) => round.lines);
  const names = nameList(authorsOf(lines), 300);
  const verb = lines.length === 1 ? "is" : "are";
  const text =
    lines.length > 0
      ? `-# ${counted(lines.length, "message")} above, from ${names}, ${verb} no longer part of the story.`
      : "";
  if (text === (offBranchNotice?.text ?? "")) return;

  if (offBranchNotice) await writer.removeNotice(offBranchNotice, { offBranchNotice: null });
  if (!text) return;
  await writer.postNotice({ content: text }, (postId) => ({ offBranchNotice: { postId, text } }));
}

/** Posts a status post, edits it in place or, if `content` is empty, deletes it. */
async function setStatusPost(writer: PostWriter, name: string, content: string) {
  const { [name]: old, ...others } = writer.state.statusPosts;
  if (content === (old?.text ?? "")) return;
  const recording = (postId: string, text = content) => ({
    statusPosts: { ...others, [name]: { postId, text } },
  });
  if (old) {
    // The old text is forgotten first, so that a change whose answer is lost is made again.
    await writer.save(recording(old.postId, STALE_TEXT));
    if (!content) return writer.removeNotice(old, { statusPosts: others });
    const edited = await writer.target.bot.edit(old.postId, { content }).catch(ignoreGonePost);
    if (edited) return writer.save(recording(old.postId));
  }
  const components = name.startsWith(WAITING_PREFIX) ? stopControls(writer.scene) : [];
  const flags = MessageFlags.SuppressNotifications;
  await writer.postNotice({ content, components, flags }, recording);
}

/** Makes these the only status posts in the channel. */
export async function syncStatusPosts(writer: PostWriter, wanted: StatusPosts) {
  const unwanted = Object.keys(writer.state.statusPosts).filter((name) => !(name in wanted));
  for (const name of [...unwanted, ...Object.keys(wanted)]) {
    await setStatusPost(writer, name, wanted[name] ?? "");
  }
}

/** Deletes the status posts that say what the table is waiting for, once a draft shows. */
export async function removeWaitingPosts(writer: PostWriter): Promise<void> {
  const waiting = Object.keys(writer.state.statusPosts).filter((it) =>
    it.startsWith(WAITING_PREFIX),
  );
  for (const name of ["status", ...waiting]) await setStatusPost(writer, name, "");
}
