import { button, buttons } from "../../bot/components.ts";
import { digest } from "../../lib/digest.ts";
import { Refusal } from "../../lib/refusal.ts";
import { editCharacter } from "../../servers/library/characters.ts";
import { CARD_TEXT_LIMIT, type Card, GREETING_LIMIT } from "../../story/card.ts";
import { type LongText, longTextFields, readLongText } from "../kit/long-text.ts";
import { entrySelect, picker } from "../kit/picker.ts";
import { CARD_ACTIONS, cardAction, cardActionId, characterAt } from "./ids.ts";

const LISTS = {
  alternate: { key: "alternateGreetings", label: "Alternate greeting" },
  group: { key: "groupGreetings", label: "Group greeting" },
} as const;

const NEW = "new";

/** Refers to a greeting by its place and text, so that a stale form cannot overwrite another. */
const greetingRef = (kind: string, at: number, text: string) => `${kind}.${at}.${digest(text)}`;

function findGreeting(card: Card, ref: string) {
  const [kind = "", index] = ref.split(".");
  const { key, label } = kind === "group" ? LISTS.group : LISTS.alternate;
  const at = index === NEW ? card[key].length : Number(index);
  const value = card[key][at] ?? "";
  if (index !== NEW && ref !== greetingRef(kind, at, value)) {
    throw new Refusal("That greeting has changed since. Open **More greetings** again.");
  }
  if (at >= GREETING_LIMIT) {
    throw new Refusal(`A card holds ${GREETING_LIMIT} of those. Delete one first.`);
  }
  const hint = `{{user}} is the scene's owner.${value && " Empty it to delete this greeting."}`;
  return { key, at, field: { label, hint, value, max: CARD_TEXT_LIMIT } satisfies LongText };
}

const greetingsPicker = picker({
  name: CARD_ACTIONS.greetings,
  access: "author",
  async list(call, args) {
    const { id, card } = await characterAt(call, args);
    return {
      title: `More greetings of ${card.name}`,
      intro:
        "Each is another take of a new scene's opening. Group greetings need a cast of several.",
      entries: Object.entries(LISTS).flatMap(([kind, { key, label }]) =>
        card[key].map((text, at) => ({
          value: greetingRef(kind, at, text),
          label: `${label} ${at + 1}`,
          detail: text,
        })),
      ),
      rows: (shown) => [
        ...entrySelect("Edit a greeting", cardActionId("openGreeting", id), shown),
        ...buttons(
          button("Add an alternate", cardActionId("openGreeting", id, `alternate.${NEW}`)),
          button("Add one for groups", cardActionId("openGreeting", id, `group.${NEW}`)),
          button("Back to the card", cardActionId("card", id, 0)),
        ),
      ],
    };
  },
});

export const greetingActions = [
  greetingsPicker,

  cardAction("openGreeting", async (call, { args, picked }) => {
    const { id, card } = await characterAt(call, args);
    const ref = args[1] ?? picked;
    const fields = longTextFields(findGreeting(card, ref).field);
    await call.answer.ask({ id: cardActionId("saveGreeting", id, ref), title: card.name, fields });
  }),

  cardAction("saveGreeting", async (call, input) => {
    const { id, card } = await characterAt(call, input.args);
    const ref = input.args[1] ?? "";
    const { field } = findGreeting(card, ref);
    const text = await readLongText(call, input, field);
    await editCharacter(call, id, (now) => {
      const { key, at } = findGreeting(now, ref);
      return { ...now, [key]: now[key].toSpliced(at, 1, ...(text ? [text] : [])) };
    });
    const outcome = text ? "saved" : field.value ? "deleted" : "not added: it was empty";
    await greetingsPicker.open(call, [id], { note: `${field.label} ${outcome}.` });
  }),
];
