import type { Store } from "../storage/store.ts";
import type { Tree } from "../storage/tree.ts";
import type { Reply } from "../story/message.ts";
import type { Scene } from "../story/scene.ts";

/** The feedback on a reply and its exchange's earlier ones, since only the last has a Notes button. */
export async function notesUpTo(tree: Tree, reply: Reply) {
  const replies = await tree.repliesUpTo(reply.id);
  return replies.flatMap(({ speaker, feedback = [] }) =>
    feedback.map(({ heading, text }) => ({
      heading: replies.length > 1 ? `${heading}, after ${speaker.name}` : heading,
      text,
    })),
  );
}

/** What the Notes button under a message shows. */
export async function notesOn(store: Store, scene: Scene, id: number) {
  const tree = store.tree(scene.id);
  const reply = await tree.find(id);
  return reply?.kind === "reply" ? notesUpTo(tree, reply) : [];
}
