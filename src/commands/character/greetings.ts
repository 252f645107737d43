import { button, buttons } from "../../bot/components.ts";
import { customId } from "../../bot/custom-id.ts";
import { characterById, editCharacter } from "../../scenes/characters.ts";
import { type Card, GREETING_LIMIT, TEXT_LIMIT } from "../../story/card.ts";
import { digest } from "../../story/digest.ts";
import { Refusal } from "../../story/refusal.ts";
import type { Call } from "../kit/call.ts";
import { action } from "../kit/declare.ts";
import { type LongText, longTextFields, readLongText } from "../kit/long-text.ts";
import { menu, type Picker, picker } from "../kit/picker.ts";
import { CHARACTER_SCREEN } from "./fields.ts";

const LISTS = {
  alternate: { key: "alternateGreetings", label: "Alternate greeting" },
  group: { key: "groupGreetings", label: "Group greeting" },
} as const;

const NEW = "new";

/** Names a greeting by its text too, so that a stale form cannot overwrite another one. */
const handleOf = (kind: string, at: number, text: string) => `${kind}.${at}.${digest(text)}`;

function locate(card: Card, handle: string) {
  const [kind = "", place] = handle.split(".");
  const { key, label } = kind === "group" ? LISTS.group : LISTS.alternate;
  const at = place === NEW ? card[key].length : Number(place);
  const value = card[key][at] ?? "";
  if (place !== NEW && handle !== handleOf(kind, at, value)) {
    throw new Refusal("That greeting has changed since. Open **More greetings** again.");
  }
  if (at >= GREETING_LIMIT)
    throw new Refusal(`A card holds ${GREETING_LIMIT} of those. Delete one first.`);
  const hint = `{{user}} is the scene's owner.${value && " Empty it to delete this greeting."}`;
  return { key, at, field: { label, hint, value, max: TEXT_LIMIT } satisfies LongText };
}

async function openForm({ store, serverId, answer }: Call, id: string, handle: string) {
  const { card } = await characterById(store, serverId, id);
  const fields = longTextFields(locate(card, handle).field);
  await answer.ask({ id: save.id(id, handle), title: card.name, fields });
}

const open = action({
  name: "greeting",
  access: "author",
  run: (call, { args: [id = "", handle], picked }) => openForm(call, id, handle ?? picked),
});

const save = action({
  name: "greeting-save",
  access: "author",
  async run(call, input) {
    const { store, serverId } = call;
    const [id = "", handle = ""] = input.args;
    const { field } = locate((await characterById(store, serverId, id)).card, handle);
    const text = await readLongText(call, input, field);
    await editCharacter(store, serverId, id, (card) => {
      const { key, at } = locate(card, handle);
      return { ...card, [key]: card[key].toSpliced(at, 1, ...(text ? [text] : [])) };
    });
    const outcome = text ? "saved" : field.value ? "deleted" : "not added: it was empty";
    await greetingsPicker.open(call, [id], { note: `${field.label} ${outcome}.` });
  },
});

export const greetingsPicker: Picker = picker({
  name: "greetings",
  access: "author",
  async list({ store, serverId }, [id = ""]) {
    const { card } = await characterById(store, serverId, id);
    return {
      title: `More greetings of ${card.name}`,
      intro:
        "Each is another take of a new scene's opening. Group greetings need a cast of several.",
      entries: Object.entries(LISTS).flatMap(([kind, { key, label }]) =>
        card[key].map((text, at) => ({
          value: handleOf(kind, at, text),
          label: `${label} ${at + 1}`,
          detail: text,
        })),
      ),
      rows: (shown) => [
        ...menu("Edit a greeting", open.id(id), shown),
        ...buttons(
          button("Add an alternate", open.id(id, `alternate.${NEW}`)),
          button("Add one for groups", open.id(id, `group.${NEW}`)),
          button("Back to the card", customId(CHARACTER_SCREEN, id, 0)),
        ),
      ],
    };
  },
});

export const greetingActions = [greetingsPicker, open, save];
