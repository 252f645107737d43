import { button, buttons } from "../../bot/components.ts";
import { digest } from "../../lib/digest.ts";
import { Refusal } from "../../lib/refusal.ts";
import { editCharacter } from "../../servers/library/characters.ts";
import { CARD_TEXT_LIMIT, type Card, GREETING_LIMIT } from "../../story/card.ts";
import { type LongText, longTextFields, readLongText } from "../kit/long-text.ts";
import { menu, picker } from "../kit/picker.ts";
import { ACTIONS, cardId, characterAt, editing, idOf } from "./address.ts";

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
  if (at >= GREETING_LIMIT) {
    throw new Refusal(`A card holds ${GREETING_LIMIT} of those. Delete one first.`);
  }
  const hint = `{{user}} is the scene's owner.${value && " Empty it to delete this greeting."}`;
  return { key, at, field: { label, hint, value, max: CARD_TEXT_LIMIT } satisfies LongText };
}

const greetingsPicker = picker({
  name: ACTIONS.greetings,
  access: "author",
  async list(call, args) {
    const { id, card } = await characterAt(call, args);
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
        ...menu("Edit a greeting", idOf("openGreeting", id), shown),
        ...buttons(
          button("Add an alternate", idOf("openGreeting", id, `alternate.${NEW}`)),
          button("Add one for groups", idOf("openGreeting", id, `group.${NEW}`)),
          button("Back to the card", cardId(id)),
        ),
      ],
    };
  },
});

export const greetingActions = [
  greetingsPicker,

  editing("openGreeting", async (call, { args, picked }) => {
    const { id, card } = await characterAt(call, args);
    const handle = args[1] ?? picked;
    const fields = longTextFields(locate(card, handle).field);
    await call.answer.ask({ id: idOf("saveGreeting", id, handle), title: card.name, fields });
  }),

  editing("saveGreeting", async (call, input) => {
    const { id, card } = await characterAt(call, input.args);
    const handle = input.args[1] ?? "";
    const { field } = locate(card, handle);
    const text = await readLongText(call, input, field);
    await editCharacter(call, id, (now) => {
      const { key, at } = locate(now, handle);
      return { ...now, [key]: now[key].toSpliced(at, 1, ...(text ? [text] : [])) };
    });
    const outcome = text ? "saved" : field.value ? "deleted" : "not added: it was empty";
    await greetingsPicker.open(call, [id], { note: `${field.label} ${outcome}.` });
  }),
];
