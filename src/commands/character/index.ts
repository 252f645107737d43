import { avatarLink } from "../../bot/avatar.ts";
import { block, bold, literal } from "../../bot/markdown.ts";
import { readCard } from "../../formats/card.ts";
import { addCharacter, characterById, deleteCharacter } from "../../scenes/characters.ts";
import { type Card, cardSchema } from "../../story/card.ts";
import { quoted } from "../../story/refusal.ts";
import { adviceFor } from "../fragment/advice.ts";
import type { Call } from "../kit/call.ts";
import { confirm } from "../kit/confirm.ts";
import { action, command, type Feature } from "../kit/declare.ts";
import { file } from "../kit/options.ts";
import { bullets, report } from "../kit/report.ts";
import { screen } from "../kit/screen.ts";
import { libraryCharacter } from "../named-options.ts";
import { characterScreen, openField, saveField } from "./editor.ts";
import { cardField, withField } from "./fields.ts";

const CARD_FILE_LIMIT = 10 * 2 ** 20;

const FIRST_FIELDS = ["name", "description", "personality", "greeting", "profile"].map(cardField);

async function welcome(call: Call, draft: Card, remarks: string[] = []): Promise<void> {
  const { id, card } = await addCharacter(call.store, call.serverId, draft);
  const note = [
    `${bold(card.name)} is ready. Bring them in with \`/cast add\`, or \`/scene start character:\`.`,
    !card.profile && "For group scenes, give them a public profile: it is all the Director sees.",
    ...new Set(card.fragments.map((fragment) => adviceFor(fragment, call))),
  ];
  const unusable = card.unusableFragments.map(({ name, problem }) => `${quoted(name)}: ${problem}`);
  await call.answer.show({
    ...(await characterScreen.view(call, [id])),
    ...report([
      note.filter(Boolean).join("\n"),
      block("Fragments that are kept but cannot act", bullets(unusable)),
      block("Not taken as written", bullets(remarks)),
    ]),
  });
}

const saveNew = action({
  name: "character-create",
  access: "author",
  run: (call, { texts }) =>
    welcome(
      call,
      FIRST_FIELDS.reduce(
        (card, field) => withField(card, field, texts[field.key]?.trim() ?? ""),
        cardSchema.parse({ name: "Unnamed" }),
      ),
    ),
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

const importCard = command({
  name: "character import",
  description: "Add a character from a card file",
  access: "author",
  options: { file: file("A character card as JSON") },
  async run(call, { file }) {
    const remarks: string[] = [];
    const bytes = await call.download(file, CARD_FILE_LIMIT);
    const card = readCard(bytes, (remark) => remarks.push(remark));
    await welcome(call, { ...card, avatarUrl: avatarLink(card.avatarUrl) ?? "" }, remarks);
  },
});

const opener = (name: string, description: string) =>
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
    return {
      title: `Characters (${names.length})`,
      blocks: [names.map((name) => `- ${literal(name)}`).join("\n") || empty],
    };
  },
});

const list = command({
  name: "character list",
  description: "See all of this server's characters",
  access: "author",
  run: (call) => libraryScreen.open(call),
});

const reallyDelete = action({
  name: "character-delete",
  access: "author",
  async run({ store, serverId, answer }, { args: [id = ""] }) {
    const { card } = await characterById(store, serverId, id);
    await deleteCharacter(store, serverId, id);
    await answer.show(`${bold(card.name)} is deleted.`);
  },
});

const remove = command({
  name: "character delete",
  description: "Delete a character from this server",
  access: "author",
  options: { character: libraryCharacter("Which character") },
  run: (call, { character }) =>
    confirm(
      call,
      `Delete ${bold(character.card.name)} for good? They leave every cast. What they said stays.`,
      "Delete",
      reallyDelete.id(character.id),
    ),
});

export const characterFeature: Feature = {
  groups: { character: "Write and keep this server's characters" },
  commands: [
    create,
    importCard,
    opener("character edit", "Change a character, one field at a time"),
    opener("character show", "Read a character's whole card"),
    list,
    remove,
  ],
  actions: [characterScreen, libraryScreen, openField, saveField, saveNew, reallyDelete],
};
