import type { Tree } from "../storage/tree.ts";
import type { Reply } from "../story/message.ts";
import { repliesUpTo } from "./actions/branches.ts";

/** Only the latest reply has buttons, so its notes include those on its exchange's earlier speakers. */
export async function notesUpTo(tree: Tree, reply: Reply) {
  const replies = await repliesUpTo(tree, reply.id);
  return replies.flatMap(({ speaker, feedback = [] }) =>
    feedback.map(({ heading, text }) => ({
      heading: replies.length > 1 ? `${heading}, after ${speaker.name}` : heading,
      text,
    })),
  );
}
