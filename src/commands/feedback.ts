import { block, literal } from "../bot/markdown.ts";
import { CONTROLS } from "../bot/posting/controls.ts";
import { notesOn } from "../scenes/lookups.ts";
import type { Feature } from "./kit/declare.ts";
import { screen } from "./kit/screen.ts";

const NONE = "This reply has none. Notes come from feedback fragments: see `/scene fragments`.";

const notesScreen = screen({
  name: CONTROLS.notes,
  access: "table",
  async layout({ store, scene }, [, id]) {
    const notes = await notesOn(store, scene, Number(id));
    const blocks = notes.map(({ heading, text }) => block(heading, literal(text)));
    return { title: "Notes, outside the story", blocks: notes.length > 0 ? blocks : [NONE] };
  },
});

export const feedbackFeature: Feature = { commands: [], actions: [notesScreen] };
