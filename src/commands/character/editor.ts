import { button, buttons, select } from "../../bot/components.ts";
import { block, literal } from "../../bot/markdown.ts";
import { characterById, editCharacter } from "../../scenes/characters.ts";
import type { Card } from "../../story/card.ts";
import { pageOf } from "../fragment/address.ts";
import { action } from "../kit/declare.ts";
import { longTextFields, readLongText } from "../kit/long-text.ts";
import { screen } from "../kit/screen.ts";
import { CARD_FIELDS, cardField, withField } from "./fields.ts";

function fragmentCount({ fragments, unusableFragments }: Card): string {
  const on = fragments.filter(({ enabled }) => enabled).length;
  const counts = { on, off: fragments.length - on, unusable: unusableFragments.length };
  return Object.entries(counts)
    .flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []))
    .join(", ");
}

export const characterScreen = screen({
  name: "character",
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
      thumbnail: card.avatarUrl,
      blocks: [
        block("Fragments", fragmentCount(card)),
        ...shown.map(({ key, label }) => block(label, literal(card[key]))),
      ],
      rows: [
        ...select("Edit a field", openField.id(id), choices),
        ...buttons(button("Fragments", pageOf("shelf", [id]))),
      ],
    };
  },
});

export const openField = action({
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

export const saveField = action({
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
