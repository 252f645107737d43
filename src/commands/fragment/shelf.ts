import { button, buttons, select } from "../../bot/components.ts";
import { block, literal } from "../../bot/markdown.ts";
import { Refusal } from "../../lib/refusal.ts";
import { discardUnusable, fragmentsOn } from "../../servers/library/authoring.ts";
import { characterById } from "../../servers/library/characters.ts";
import type { Fragment, Unusable } from "../../story/fragments/fragment.ts";
import type { Call } from "../kit/call.ts";
import { menu, picker } from "../kit/picker.ts";
import { screen } from "../kit/screen.ts";
import {
  ACTIONS,
  editing,
  handleFor,
  handleOf,
  idOf,
  pageOf,
  SERVER,
  shelfAt,
  shelfId,
} from "./address.ts";
import { panel, placeOf } from "./panel.ts";
import { onOrOff, TYPES, typeName } from "./wording.ts";

const ORDER = "Moods come first, then the rest in the order that they run.";

const cardOf = async (call: Call, id: string) => (await characterById(call, id)).card;

const fragmentEntry = (fragment: Fragment, _: number, all: readonly Fragment[]) => ({
  usable: true,
  value: handleOf(fragment),
  label: fragment.label,
  detail: `${onOrOff(fragment.enabled)} · ${typeName(fragment)} · ${fragment.id} · position ${placeOf(all, fragment)[0]}`,
});

/** With its place, since two may be alike. With its text, so that a stale button discards nothing. */
const unusableHandle = (item: Unusable, at: number) => handleFor(JSON.stringify([at, item]));

const unusableEntry = (item: Unusable, at: number) => ({
  usable: false,
  value: unusableHandle(item, at),
  label: item.name,
  detail: `Unusable: ${item.problem.replace(/[\\`]/g, "")}`,
});

function unusableIn(all: readonly Unusable[], handle: string): Unusable {
  const found = all.find((item, at) => unusableHandle(item, at) === handle);
  if (!found) throw new Refusal("That card has changed. Open its fragments again.");
  return found;
}

export const shelfPicker = picker({
  name: ACTIONS.shelf,
  access: "author",
  async list(call, [shelf = SERVER]) {
    const card = shelf === SERVER ? undefined : await cardOf(call, shelf);
    const fragments = await fragmentsOn(shelfAt(call, shelf));
    const types = Object.entries(TYPES).map(([value, [label, description]]) => ({
      value,
      label,
      description,
    }));
    const reach = card
      ? "These act in every scene that has this character in its cast."
      : "Those that are on act in every scene, unless its owner switches them off.";
    const entries = [
      ...fragments.map(fragmentEntry),
      ...(card?.unusableFragments.map(unusableEntry) ?? []),
    ];
    return {
      title: `${card ? `${card.name}'s fragments` : "Fragments"} (${fragments.length})`,
      intro: fragments.length > 0 ? `${reach} ${ORDER}` : "None yet. Add one below.",
      entries,
      rows(shown: readonly (typeof entries)[number][]) {
        const [usable, unusable] = [shown.filter((e) => e.usable), shown.filter((e) => !e.usable)];
        return [
          ...menu("Edit a fragment", idOf("pick", shelf), usable),
          ...menu("Review an unusable one", idOf("pickUnusable", shelf), unusable),
          ...select("Add a fragment", idOf("add", shelf), types),
          ...buttons(card && button("Back to the card", pageOf("card", shelf))),
        ];
      },
    };
  },
});

const unusableScreen = screen({
  name: ACTIONS.unusable,
  access: "author",
  async layout(call, [id = "", handle = ""]) {
    const { name, problem, source } = unusableIn(
      (await cardOf(call, id)).unusableFragments,
      handle,
    );
    return {
      title: name,
      blocks: [
        block("Why it cannot act", problem),
        block("As it came", literal(JSON.stringify(source ?? null, null, 2))),
      ],
      rows: buttons(
        button("Discard for good", idOf("discard", id, handle), { style: "danger" }),
        button("Keep it", shelfId(id)),
      ),
    };
  },
});

export const shelfActions = [
  shelfPicker,
  unusableScreen,

  editing("pick", (call, { args, picked }) => panel.open(call, [...args, picked])),

  editing("pickUnusable", (call, { args, picked }) => unusableScreen.open(call, [...args, picked])),

  editing("discard", async (call, { args: [id = "", handle = ""] }) => {
    await discardUnusable(call, id, (all) => unusableIn(all, handle));
    await shelfPicker.open(call, [id], { note: "Discarded." });
  }),
];
