import { button, buttons, select } from "../../bot/components.ts";
import { block, bold, literal } from "../../bot/markdown.ts";
import type { Decision, Fragment, Outcome } from "../../story/fragments/fragment.ts";
import { inList, listFor } from "../../story/fragments/lists.ts";
import { FIELD_NAMES } from "../../story/fragments/rules.ts";
import { oneLine } from "../../story/text.ts";
import { screen } from "../kit/screen.ts";
import { ACTIONS, fragmentAt, idOf, pageOf } from "./address.ts";
import type { ChoiceField, Field, TypedField } from "./field.ts";
import { choiceFieldsOf, fieldsOf, outcomeName, typedFieldsOf } from "./fields.ts";
import { lines, onOrOff, TYPES } from "./wording.ts";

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

export const panel = screen({
  name: ACTIONS.panel,
  access: "author",
  async layout(call, args) {
    const { all, fragment, address } = await fragmentAt(call, args);
    const fields = fieldsOf(fragment);
    const typed = typedFieldsOf(fragment);
    const [at, of] = placeOf(all, fragment);
    const [type, purpose] = TYPES[fragment.type];
    const decision = fragment.type === "decision" ? fragment : undefined;
    return {
      title: oneLine(fragment.label),
      blocks: [
        `**${type}** · ${onOrOff(fragment.enabled)} · position ${at} of ${of}\n-# ${purpose}.`,
        lines(...fields.filter((f) => f.kind !== "text" && f.key !== "type").map(settingLine)),
        ...typed.filter(({ kind }) => kind === "text").map(textBlock),
        ...(decision?.outcomes.map((outcome) => outcomeBlock(decision, outcome)) ?? []),
        block("Kept for export, not acted on", literal(Object.keys(fragment.unread).join(", "))),
      ],
      rows: [
        ...buttons(
          ...typed.map(({ key, label }) => button(label, idOf("openField", address, key))),
          decision && button(FIELD_NAMES.outcomes, pageOf("outcomes", address)),
        ),
        ...select(
          "Change a setting",
          idOf("choose", address),
          choiceFieldsOf(fragment).flatMap(settingOptions),
        ),
        ...buttons(
          button(
            `Switch ${onOrOff(!fragment.enabled)}`,
            idOf("toggle", address, onOrOff(!fragment.enabled)),
            { style: "primary" },
          ),
          of > 1 && button("Move", idOf("openMove", address)),
          button("Delete", idOf("askDelete", address), { style: "danger" }),
          button("All fragments", pageOf("shelf", address.slice(0, 1))),
        ),
      ],
    };
  },
});
