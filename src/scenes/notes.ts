import type { Tree } from "../storage/tree.ts";
import { isReply, type Reply } from "../story/message.ts";
import { isLaterSpeaker } from "../story/state/branch.ts";

/** Only the latest reply has buttons, so its notes include those on its exchange's earlier speakers. */
export async function notesUpTo(tree: Tree, reply: Reply) {
  const replies = (await tree.tail(reply.id, (it) => !isLaterSpeaker(it))).filter(isReply);
  return replies.flatMap(({ speaker, feedback = [] }) =>
    feedback.map(({ heading, text }) => ({
      heading: replies.length > 1 ? `${heading}, after ${speaker.name}` : heading,
      text,
    })),
  );
}
