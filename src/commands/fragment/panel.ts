import { button, buttons, select } from "../../bot/components.ts";
import { block, bold, literal } from "../../bot/markdown.ts";
import { Refusal } from "../../lib/refusal.ts";
import { lines, oneLine } from "../../lib/text.ts";
import { fragmentsIn } from "../../scenes/fragments.ts";
import type { Decision, Fragment, Outcome } from "../../story/fragments/fragment.ts";
import { inList, listFor } from "../../story/fragments/lists.ts";
import { FIELD_NAMES } from "../../story/fragments/rules.ts";
import { screen } from "../kit/screen.ts";
import { ACTIONS, fragmentAt, handleOf, idOf, pageOf, shelfId } from "./address.ts";
import { nextStep } from "./advice.ts";
import type { ChoiceField, Field, TypedField } from "./field.ts";
import { choiceFieldsOf, fieldsOf, outcomeName, typedFieldsOf } from "./fields.ts";
import { onOrOff, TYPES } from "./wording.ts";

export const textBlock = <T>({ label, value, hint }: TypedField<T>): string =>
  block(label, literal(value).trim() || `-# Empty. ${hint}`);

function settingLine(field: Field): string {
  const chosen = field.kind === "choice" && field.options.find((one) => one.value === field.value);
  return `${bold(`${field.label}:`)} ${chosen ? chosen.name : literal(field.value) || "none"}`;
}

const outcomeBlock = (decision: Decision, outcome: Outcome) =>
  block(
    `Outcome: ${oneLine(outcomeName(decision, outcome))}`,
    lines(
      `${FIELD_NAMES.meaning}: ${literal(outcome.meaning)}`,
      outcome.guidance && `${FIELD_NAMES.guidance}: ${literal(outcome.guidance)}`,
    ),
  );

/** Every choice shares one select, because a message has only five rows. */
const settingOptions = ({ key, label, value, options }: ChoiceField) =>
  options.map((option) => ({
    value: `${key}=${option.value}`,
    label: `${label}: ${option.name}`,
    description: option.hint,
    ...(option.value === value ? { emoji: { name: "✅" } } : {}),
  }));

export function placeOf(all: readonly Fragment[], fragment: Fragment): [at: number, of: number] {
  const list = inList(all, listFor(fragment));
  return [list.indexOf(fragment) + 1, list.length];
}

/** All that a fragment says and is set to. `standing` goes between its type and what that is for. */
function fragmentBlocks(fragment: Fragment, standing: string): string[] {
  const [type, purpose] = TYPES[fragment.type];
  const settings = fieldsOf(fragment).filter((f) => f.kind !== "text" && f.key !== "type");
  const texts = typedFieldsOf(fragment).filter(({ kind }) => kind === "text");
  const decision = fragment.type === "decision" ? fragment : undefined;
  return [
    `**${type}** · ${onOrOff(fragment.enabled)} · ${standing}\n-# ${purpose}.`,
    lines(...settings.map(settingLine)),
    ...texts.map(textBlock),
    ...(decision?.outcomes.map((outcome) => outcomeBlock(decision, outcome)) ?? []),
    block("Kept for export, not acted on", literal(Object.keys(fragment.unread).join(", "))),
  ];
}

/** A set-up's fragment, to read as an example. */
export const readyMadePanel = screen({
  name: ACTIONS.readyMade,
  access: "author",
  async layout({ store, scene }, [handle]) {
    const { defined = [] } = scene ? await fragmentsIn(store, scene) : {};
    const fragment = defined.find((one) => one.readyMade && handleOf(one) === handle);
    if (!fragment) {
      throw new Refusal("Its scene is no longer in this channel. See `/fragment list`.");
    }
    return {
      title: fragment.label,
      blocks: [
        ...fragmentBlocks(fragment, "from this scene's set-up"),
        "-# It cannot be edited. The owner switches it with `/scene fragments`, and `/fragment create` starts one of your own.",
      ],
    };
  },
});

export const panel = screen({
  name: ACTIONS.panel,
  access: "author",
  async layout(call, args) {
    const { all, fragment, address } = await fragmentAt(call, args);
    const typed = typedFieldsOf(fragment);
    const [at, of] = placeOf(all, fragment);
    return {
      title: oneLine(fragment.label),
      blocks: [
        nextStep(fragment) ?? "",
        ...fragmentBlocks(fragment, `position ${at} of ${of}`),
        "-# `/fragment test` tries it, and changes nothing.",
      ],
      rows: [
        ...buttons(
          ...typed.map(({ key, label }) => button(label, idOf("openField", ...address, key))),
          fragment.type === "decision" &&
            button(FIELD_NAMES.outcomes, pageOf("outcomes", ...address)),
        ),
        ...select(
          "Change a setting",
          idOf("choose", ...address),
          choiceFieldsOf(fragment).flatMap(settingOptions),
        ),
        ...buttons(
          button(
            `Switch ${onOrOff(!fragment.enabled)}`,
            idOf("toggle", ...address, onOrOff(!fragment.enabled)),
            { style: "primary" },
          ),
          of > 1 && button("Move", idOf("openMove", ...address)),
          button("Delete", idOf("askDelete", ...address), { style: "danger" }),
          button("All fragments", shelfId(address[0])),
        ),
      ],
    };
  },
});
