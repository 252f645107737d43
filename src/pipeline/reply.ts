import type { Member } from "../story/cast.ts";
import { isReply } from "../story/message.ts";
import type { Desk } from "./editor/desk.ts";
import { type Edited, edit } from "./editor/edit.ts";
import type { Pass } from "./events.ts";
import { beforeReplies, requestText } from "./prompt/excerpts.ts";
import type { Work } from "./work.ts";
import { write } from "./writer/write.ts";

/** `spoken` holds the replies that this run has already added to the snapshot's. */
export function deskFor(
  work: Work,
  member: Member,
  written: Desk["written"],
  spoken: readonly string[],
): Desk {
  const { recent } = work.snapshot;
  return {
    ...work,
    member,
    written,
    request: requestText(beforeReplies(recent, work.entry.turn)),
    earlier: [...recent.filter(isReply).map(({ text }) => text), ...spoken],
    acted: [],
  };
}

/** One speaker's reply, from the Writer to the last edit. */
export async function* reply(
  work: Work,
  member: Member,
  task: string,
  spoken: readonly string[],
): Pass<(Edited & { acted: string[] }) | { failure: string }> {
  const written = yield* write(work, member, task);
  if ("failure" in written) return written;
  const { sent } = work.script;
  if (!sent || work.signal.aborted) return { text: written.text, acted: [] };

  const desk = deskFor(work, member, { ...sent, label: written.label }, spoken);
  return { ...(yield* edit(desk, written.text)), acted: desk.acted };
}
