import { button, buttons, select } from "../../bot/components.ts";
import { block, bold, literal } from "../../bot/markdown.ts";
import { PICTURE_FILE_LIMIT, readPortrait } from "../../formats/portrait.ts";
import { type Character, characterById, editCharacter } from "../../scenes/characters.ts";
import { portraitOf } from "../../scenes/portraits.ts";
import { type Card, characterNoteOf } from "../../story/card.ts";
import { Refusal } from "../../story/refusal.ts";
import { pageOf } from "../fragment/address.ts";
import { adviceFor } from "../fragment/advice.ts";
import type { Call } from "../kit/call.ts";
import { confirm } from "../kit/confirm.ts";
import { type Action, action } from "../kit/declare.ts";
import { longTextFields, readLongText } from "../kit/long-text.ts";
import { report } from "../kit/report.ts";
import { type Screen, screen } from "../kit/screen.ts";
import { CARD_FIELDS, CHARACTER_SCREEN, cardField, withField } from "./fields.ts";
import { greetingsPicker } from "./greetings.ts";

const tally = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []))
    .join(", ");

function fragmentCount({ fragments, unusableFragments }: Card): string {
  const on = fragments.filter(({ enabled }) => enabled).length;
  return tally({ on, off: fragments.length - on, unusable: unusableFragments.length });
}

const greetingCount = ({ alternateGreetings, groupGreetings }: Card): string =>
  tally({ alternate: alternateGreetings.length, "for groups": groupGreetings.length });

export const characterScreen: Screen = screen({
  name: CHARACTER_SCREEN,
  access: "author",
  async layout({ store, serverId }, [id = ""]) {
    const { card } = await characterById(store, serverId, id);
    const shown = CARD_FIELDS.filter(({ key }) => key !== "name" && key !== "avatarUrl");
    const choices = CARD_FIELDS.map(({ key, label, hint }) => ({
      value: key,
      label,
      description: hint,
    }));
    return {
      title: card.name,
      thumbnail: (await portraitOf(store, serverId, card.portrait, "face")) ?? card.avatarUrl,
      blocks: [
        block("Fragments", fragmentCount(card)),
        block("More greetings", greetingCount(card)),
        ...shown.map(({ key, label }) => block(label, literal(card[key]))),
        block("Character's note", literal(characterNoteOf(card))),
      ],
      rows: [
        ...select("Edit a field", openField.id(id), choices),
        ...buttons(
          button("More greetings", greetingsPicker.id(id, 0)),
          button("Fragments", pageOf("shelf", [id])),
          button("Upload a picture", openPicture.id(id)),
          card.portrait !== "" && button("Remove the picture", askRemovePicture.id(id)),
        ),
      ],
    };
  },
});

/** Shows a character who has just been saved, under `preview`'s blocks of Markdown. */
export async function welcome(call: Call, { id, card }: Character, preview: string[] = []) {
  const note = [
    `${bold(card.name)} is ready. Bring them in with \`/cast add\`, or \`/scene start character:\`.`,
    !card.profile && "For group scenes, give them a public profile: it is all the Director sees.",
    ...new Set(card.fragments.map((fragment) => adviceFor(fragment, call))),
  ];
  const view = await characterScreen.view(call, [id]);
  const { content, files } = report([note.filter(Boolean).join("\n"), ...preview]);
  await call.answer.show({ ...view, content, files: [...(view.files ?? []), ...files] });
}

const openField = action({
  name: "character-field",
  access: "author",
  async run({ store, serverId, answer }, { args: [id = ""], picked }) {
    const { card } = await characterById(store, serverId, id);
    const field = cardField(picked);
    await answer.ask({
      id: saveField.id(id, field.key),
      title: card.name,
      fields: longTextFields({ ...field, value: card[field.key] }),
    });
  },
});

const saveField = action({
  name: "character-save",
  access: "author",
  async run(call, input) {
    const { store, serverId } = call;
    const [id = "", key = ""] = input.args;
    const field = cardField(key);
    const { card } = await characterById(store, serverId, id);
    const text = await readLongText(call, input, { ...field, value: card[field.key] });
    await editCharacter(store, serverId, id, (current) => withField(current, field, text));
    await characterScreen.open(call, [id], `${field.label} saved.`);
  },
});

const openPicture = action({
  name: "character-picture",
  access: "author",
  async run({ store, serverId, answer }, { args: [id = ""] }) {
    const { card } = await characterById(store, serverId, id);
    const hint = "PNG, JPEG, WebP, GIF or AVIF. The avatar is a square from its top.";
    await answer.ask({
      id: savePicture.id(id),
      title: card.name,
      fields: [{ key: "file", kind: "file", label: "Picture", hint, required: true }],
    });
  },
});

const savePicture = action({
  name: "character-picture-save",
  access: "author",
  async run(call, { args: [id = ""], files: { file } }) {
    if (!file) throw new Refusal("Picture: choose a file to upload.");
    const picture = await readPortrait(await call.download(file, PICTURE_FILE_LIMIT));
    await editCharacter(call.store, call.serverId, id, (card) => card, picture);
    await characterScreen.open(call, [id], "Picture saved. Their next reply shows it.");
  },
});

const askRemovePicture = action({
  name: "character-picture-remove",
  access: "author",
  async run(call, { args: [id = ""] }) {
    const { card } = await characterById(call.store, call.serverId, id);
    await confirm(call, `Remove ${bold(card.name)}'s picture?`, "Remove", removePicture.id(id));
  },
});

const removePicture = action({
  name: "character-picture-removed",
  access: "author",
  async run(call, { args: [id = ""] }) {
    await editCharacter(call.store, call.serverId, id, (card) => ({ ...card, portrait: "" }));
    await characterScreen.open(call, [id], "Picture removed.");
  },
});

export const editorActions: Action[] = [
  characterScreen,
  openField,
  saveField,
  openPicture,
  savePicture,
  askRemovePicture,
  removePicture,
];
