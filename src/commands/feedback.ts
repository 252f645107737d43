import { block, literal } from "../bot/markdown.ts";
import { CONTROLS } from "../bot/posting/controls.ts";
import { notesUpTo } from "../scenes/notes.ts";
import type { Feature } from "./kit/declare.ts";
import { screen } from "./kit/screen.ts";

const notesScreen = screen({
  name: CONTROLS.notes,
  access: "table",
  async layout({ store, scene }, [, id]) {
    const tree = store.tree(scene.id);
    const reply = await tree.find(Number(id));
    const notes = reply?.kind === "reply" ? await notesUpTo(tree, reply) : [];
    const blocks = notes.map(({ heading, text }) => block(heading, literal(text)));
    return {
      title: "Notes, outside the story",
      blocks:
        notes.length > 0
          ? blocks
          : ["This reply has none. Notes come from feedback fragments: see `/scene fragments`."],
    };
  },
});

export const feedbackFeature: Feature = { commands: [], actions: [notesScreen] };
