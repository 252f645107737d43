import { clip, counted, listOf } from "../../lib/text.ts";
import type { Tree } from "../../storage/tree.ts";
import { isRound } from "../../story/message.ts";
import { authorsOf } from "../../story/players.ts";
import type { Scene } from "../../story/scene.ts";
import { button, buttons } from "../components.ts";
import { customId } from "../custom-id.ts";
import { literal } from "../markdown.ts";
import { CONTROLS } from "./controls.ts";
import type { PostWriter } from "./post-writer.ts";
import { ignoreGonePost, type Sender } from "./senders.ts";

// The bot posts two notices: that an exchange failed, and that players' messages have left the
// branch. Each is deleted when it no longer applies.

export async function removeFailureNotice(
  writer: PostWriter,
  bot: Sender,
  { underway }: Scene,
): Promise<void> {
  const notice = writer.state.failureNotice;
  if (!notice || (underway?.failure && underway.exchange === notice.exchange)) return;
  await bot.remove(notice.postId).catch(ignoreGonePost);
  await writer.save({ failureNotice: null });
}

export async function postFailureNotice(
  writer: PostWriter,
  { id, underway }: Scene,
): Promise<void> {
  if (!underway?.failure || writer.state.failureNotice) return;
  const { exchange, failure } = underway;
  const retry = button("Retry", customId(CONTROLS.retry, id, exchange), { style: "primary" });
  const content = `-# ${literal(failure)} Nothing you wrote is lost.`;
  await writer.postNotice({ content, components: buttons(retry) }, (postId) => ({
    failureNotice: { postId, exchange },
  }));
}

/** Deletes an old notice about a round that is back. Its other rounds join the current notice. */
export async function removePastOffBranchNotice(
  writer: PostWriter,
  bot: Sender,
  round: number,
): Promise<void> {
  const { pastOffBranchNotices, offBranch } = writer.state;
  const past = pastOffBranchNotices.find(({ rounds }) => rounds.includes(round));
  if (!past) return;
  await bot.remove(past.postId).catch(ignoreGonePost);
  await writer.save({
    pastOffBranchNotices: pastOffBranchNotices.filter((it) => it !== past),
    offBranch: [...offBranch, ...past.rounds],
  });
}

/** Players' messages are never deleted, so those that have left the story are pointed out. */
export async function syncOffBranchNotice(
  writer: PostWriter,
  bot: Sender,
  tree: Tree,
): Promise<void> {
  const { offBranch, offBranchNotice, lastBeforeRun } = writer.state;
  const rounds = (await Promise.all(offBranch.map((id) => tree.get(id)))).filter(isRound);
  const lines = rounds
    .filter(({ id }) => id > lastBeforeRun)
    .sort((a, b) => a.id - b.id)
    .flatMap((round) => round.lines);
  const names = literal(clip(listOf(authorsOf(lines).map(({ name }) => name)), 300));
  const verb = lines.length === 1 ? "is" : "are";
  const text =
    lines.length > 0
      ? `-# ${counted(lines.length, "message")} above, from ${names}, ${verb} no longer part of the story.`
      : "";
  if (text === (offBranchNotice?.text ?? "")) return;

  if (offBranchNotice) {
    await bot.remove(offBranchNotice.postId).catch(ignoreGonePost);
    await writer.save({ offBranchNotice: null });
  }
  if (text)
    await writer.postNotice({ content: text, components: [] }, (postId) => ({
      offBranchNotice: { postId, text },
    }));
}
