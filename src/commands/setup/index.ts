import { block, bold, literal } from "../../bot/markdown.ts";
import { bullets } from "../../lib/text.ts";
import { SETUPS } from "../../servers/library/built-in-setups.ts";
import { deleteSetup, offeredSetups, SETUP_LIMIT } from "../../servers/library/setups.ts";
import type { Setup } from "../../story/setup.ts";
import { confirm } from "../kit/confirm.ts";
import { action, command, type Feature } from "../kit/declare.ts";
import { screen } from "../kit/screen.ts";
import { setupExportCommand, setupImportCommand } from "./files.ts";
import { importedSetup } from "./options.ts";

const setupLine = ({ id, title, pitch }: Pick<Setup, "id" | "title" | "pitch">) =>
  [bold(title), literal(pitch), `\`${id}\``].filter(Boolean).join(" · ");

const listScreen = screen({
  name: "setups",
  access: "author",
  async layout({ server }) {
    const own = offeredSetups(server);
    return {
      title: "Set-ups",
      blocks: [
        block("Built in", bullets(SETUPS.map(setupLine))),
        block(
          `This server's own (${own.length} of ${SETUP_LIMIT})`,
          bullets(own.map(setupLine)) || "None yet. Add one with `/setup import`.",
        ),
        "-# `/scene start setup:` takes a title or an id.",
      ],
    };
  },
});

const reallyDeleteSetup = action({
  name: "setup-delete",
  access: "author",
  async run(call, { args: [id = ""] }) {
    await deleteSetup(call, id);
    await call.answer.show("Deleted. Its scenes go on as they are.");
  },
});

const remove = command({
  name: "setup delete",
  description: "Take an imported set-up out of this server's choices",
  access: "author",
  options: { setup: importedSetup("Which set-up") },
  run: (call, { setup }) =>
    confirm(
      call,
      `Delete ${bold(setup.title)}? It can no longer be started. Scenes that were started from it go on as they are.`,
      "Delete",
      reallyDeleteSetup.id(setup.id),
    ),
});

export const setupFeature: Feature = {
  groups: { setup: "Share a scene's premise, cast and rules as one file" },
  commands: [
    setupExportCommand,
    setupImportCommand,
    listScreen.command("setup list", "See the set-ups that a scene can be started from"),
    remove,
  ],
  actions: [listScreen, reallyDeleteSetup],
};
