import { block, literal } from "../bot/markdown.ts";
import { CONTROLS } from "../bot/stage/controls.ts";
import type { Feature } from "./kit/declare.ts";
import { screen } from "./kit/screen.ts";

const notesScreen = screen({
  name: CONTROLS.notes,
  access: "table",
  async layout({ store, scene }, [, id]) {
    const reply = await store.tree(scene.id).find(Number(id));
    const notes = (reply?.kind === "reply" && reply.feedback) || [];
    const blocks = notes.map(({ heading, text }) => block(heading, literal(text)));
    return {
      title: "Notes, outside the story",
      blocks: notes.length > 0 ? blocks : ["This reply has none."],
    };
  },
});

export const feedbackFeature: Feature = { commands: [], actions: [notesScreen] };
