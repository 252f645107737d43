import { bold, literal } from "../../bot/markdown.ts";
import { bullets } from "../../lib/text.ts";
import { addCharacter, deleteCharacter } from "../../servers/library/characters.ts";
import { cardSchema } from "../../story/card.ts";
import { confirm } from "../kit/confirm.ts";
import { command, type Feature } from "../kit/declare.ts";
import { screen } from "../kit/screen.ts";
import { libraryCharacter } from "../named-options.ts";
import { cardEditorActions } from "./editor.ts";
import { cardField, withCardField } from "./fields.ts";
import { cardExportCommand, cardImportActions, cardImportCommand } from "./files.ts";
import { greetingActions } from "./greetings.ts";
import { cardAction, characterAt } from "./ids.ts";
import { profileActions } from "./profile.ts";
import { characterScreen, showSavedCharacter } from "./screen.ts";

const FIRST_FIELDS = ["name", "description", "personality", "greeting", "profile"].map(cardField);

const saveNew = cardAction("saveNew", async (call, { texts }) => {
  const draft = FIRST_FIELDS.reduce(
    (card, field) => withCardField(card, field, texts[field.key]?.trim() ?? ""),
    cardSchema.parse({ name: "Unnamed" }),
  );
  await showSavedCharacter(call, await addCharacter(call, draft));
});

const create = command({
  name: "character create",
  description: "Write a new character for this server",
  access: "author",
  run: ({ answer }) =>
    answer.ask({
      id: saveNew.id(),
      title: "New character",
      fields: FIRST_FIELDS.map((field) =>
        field.key === "name"
          ? { ...field, kind: "line", required: true }
          : { ...field, kind: "text" },
      ),
    }),
});

const openCardCommand = (name: string, description: string) =>
  command({
    name,
    description,
    access: "author",
    options: { character: libraryCharacter("Which character") },
    run: (call, { character }) => characterScreen.open(call, [character.id]),
  });

const libraryScreen = screen({
  name: "characters",
  access: "author",
  async layout({ server }) {
    const names = server.characters.map(({ name }) => name).sort((a, b) => a.localeCompare(b));
    const empty = "None yet. Add one with `/character create` or `/character import`.";
    const use = "-# `/cast add` brings one into a scene, and `/character import` adds another.";
    return {
      title: `Characters (${names.length})`,
      blocks: [bullets(names.map(literal)) || empty, names.length > 0 ? use : ""],
    };
  },
});

const reallyDelete = cardAction("delete", async (call, { args }) => {
  const { id, card } = await characterAt(call, args);
  await deleteCharacter(call, id);
  await call.answer.show(`${bold(card.name)} is deleted.`);
});

const remove = command({
  name: "character delete",
  description: "Delete a character from this server",
  access: "author",
  options: { character: libraryCharacter("Which character") },
  run(call, { character: { id, card } }) {
    const question = `Delete ${bold(card.name)} for good? They leave every cast. What they said stays.`;
    return confirm(call, question, "Delete", reallyDelete.id(id));
  },
});

export const characterFeature: Feature = {
  groups: { character: "Write and keep this server's characters" },
  commands: [
    create,
    cardImportCommand,
    openCardCommand("character edit", "Change a character, one field at a time"),
    cardExportCommand,
    openCardCommand("character show", "Read a character's whole card"),
    libraryScreen.command("character list", "See all of this server's characters"),
    remove,
  ],
  actions: [
    ...cardEditorActions,
    ...greetingActions,
    ...profileActions,
    ...cardImportActions,
    libraryScreen,
    saveNew,
    reallyDelete,
  ],
};
