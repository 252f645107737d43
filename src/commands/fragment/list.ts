import { button, buttons, select } from "../../bot/components.ts";
import { block, literal } from "../../bot/markdown.ts";
import { Refusal } from "../../lib/refusal.ts";
import { onOrOff } from "../../lib/text.ts";
import { discardUnusable, fragmentsAt } from "../../servers/library/authoring.ts";
import { characterById } from "../../servers/library/characters.ts";
import {
  type Fragment,
  TYPE_NAMES,
  type UnusableFragment,
} from "../../story/fragments/fragment.ts";
import { entrySelect, picker } from "../kit/picker.ts";
import { screen } from "../kit/screen.ts";
import { typeOption } from "./fields.ts";
import {
  editAction,
  FRAGMENT_ACTIONS,
  fragmentHash,
  idFor,
  locationOf,
  pageId,
  positionOf,
  SERVER_LIST,
  shortHash,
} from "./ids.ts";
import { fragmentPanel } from "./panel.ts";
import { typeName } from "./wording.ts";

const ORDER = "Moods come first, then the rest in the order that they run.";

const fragmentEntry = (fragment: Fragment, _: number, all: readonly Fragment[]) => ({
  usable: true,
  value: fragmentHash(fragment),
  label: fragment.label,
  detail: `${onOrOff(fragment.enabled)} · ${typeName(fragment)} · ${fragment.id} · position ${positionOf(all, fragment).position}`,
});

/** Identifies an unusable item by position and text, so that a stale button discards nothing. */
const unusableHash = (item: UnusableFragment, at: number) => shortHash(JSON.stringify([at, item]));

const unusableEntry = (item: UnusableFragment, at: number) => ({
  usable: false,
  value: unusableHash(item, at),
  label: item.name,
  detail: `Unusable: ${item.problem.replace(/[\\`]/g, "")}`,
});

function unusableIn(all: readonly UnusableFragment[], hash: string): UnusableFragment {
  const found = all.find((item, at) => unusableHash(item, at) === hash);
  if (!found) throw new Refusal("That card has changed. Open its fragments again.");
  return found;
}

export const fragmentList = picker({
  name: FRAGMENT_ACTIONS.list,
  access: "author",
  async list(call, [list = SERVER_LIST]) {
    const card = list === SERVER_LIST ? undefined : (await characterById(call, list)).card;
    const fragments = await fragmentsAt(locationOf(call, list));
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
          ...entrySelect("Edit a fragment", idFor("pick", list), usable),
          ...entrySelect("Review an unusable one", idFor("pickUnusable", list), unusable),
          ...select("Add a fragment", idFor("add", list), TYPE_NAMES.map(typeOption)),
          ...buttons(card && button("Back to the card", pageId("card", list))),
        ];
      },
    };
  },
});

const unusableScreen = screen({
  name: FRAGMENT_ACTIONS.unusable,
  access: "author",
  async layout(call, [id = "", hash = ""]) {
    const { card } = await characterById(call, id);
    const { name, problem, source } = unusableIn(card.unusableFragments, hash);
    return {
      title: name,
      blocks: [
        block("Why it cannot act", problem),
        block("As it came", literal(JSON.stringify(source ?? null, null, 2))),
      ],
      rows: buttons(
        button("Discard for good", idFor("discard", id, hash), "danger"),
        button("Keep it", pageId("list", id)),
      ),
    };
  },
});

export const fragmentListActions = [
  fragmentList,
  unusableScreen,
  fragmentPanel.pickAction(FRAGMENT_ACTIONS.pick),
  unusableScreen.pickAction(FRAGMENT_ACTIONS.pickUnusable),

  editAction("discard", async (call, { args: [id = "", hash = ""] }) => {
    await discardUnusable(call, id, (all) => unusableIn(all, hash));
    await fragmentList.open(call, [id], { note: "Discarded." });
  }),
];
