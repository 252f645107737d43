import type { FormField } from "../../bot/interactions/forms.ts";
import { Refusal } from "../../lib/refusal.ts";
import { oneLine } from "../../lib/text.ts";
import type { Fragment } from "../../story/fragments/fragment.ts";
import { FIELD_NAMES, type FieldKey, FORM_CAPS } from "../../story/fragments/rules.ts";
import { longTextFields } from "../kit/long-text.ts";
import { valuesOf, type Words } from "./wording.ts";

interface Base<T> {
  key: FieldKey;
  label: string;
  value: string;
  /** What it belongs to, with this field changed to what was typed or picked. */
  set(value: string): T;
}

/** Opens a form. */
export interface TypedField<T = Fragment> extends Base<T> {
  kind: "line" | "text";
  hint: string;
  max: number;
}

/** Is picked in a select. */
export interface ChoiceField extends Base<Fragment> {
  kind: "choice";
  options: { value: string; name: string; hint: string }[];
}

export type Field = TypedField | ChoiceField;

type TextKey = keyof typeof FORM_CAPS;

export const text = <K extends TextKey, T extends Record<K, string>>(
  owner: T,
  key: K,
  hint: string,
): TypedField<T> => ({
  kind: "text",
  key,
  label: FIELD_NAMES[key],
  hint,
  max: FORM_CAPS[key],
  value: owner[key],
  set: (value) => ({ ...owner, [key]: value }),
});

export function line<K extends TextKey, T extends Record<K, string>>(
  owner: T,
  key: K,
  hint: string,
): TypedField<T> {
  const field = text(owner, key, hint);
  const set = (value: string) => (value === field.value ? owner : field.set(oneLine(value)));
  return { ...field, kind: "line", set };
}

/** What is no number becomes NaN, so that the fragment's rules say which numbers would do. */
export const number = <K extends FieldKey, T extends Record<K, number | null>>(
  owner: T,
  key: K,
  hint: string,
  whenEmpty: T[K],
): TypedField<T> => ({
  kind: "line",
  key,
  label: FIELD_NAMES[key],
  hint,
  max: 24,
  value: String(owner[key] ?? ""),
  set: (value) => ({ ...owner, [key]: value ? Number(value.replace(/^0,/, "0.")) : whenEmpty }),
});

export function choice<V extends string>(
  key: FieldKey,
  value: NoInfer<V>,
  words: Words<V>,
  set: (value: V) => Fragment,
  offered: readonly NoInfer<V>[] = valuesOf(words),
): ChoiceField {
  return {
    kind: "choice",
    key,
    label: FIELD_NAMES[key],
    value,
    options: offered.map((one) => ({ value: one, name: words[one][0], hint: words[one][1] })),
    set: (picked) => set(offered.find((one) => one === picked) ?? noLongerApplies()),
  };
}

export function noLongerApplies(): never {
  throw new Refusal("That no longer applies: the fragment has changed. Open it again.");
}

export const fieldNamed = <F extends { key: string }>(fields: readonly F[], key = ""): F =>
  fields.find((field) => field.key === key) ?? noLongerApplies();

export function formFields<T>(field: TypedField<T>): FormField[] {
  // An imported label may hold line breaks, which a one-line box would drop.
  const kind = field.value.includes("\n") ? "text" : field.kind;
  return longTextFields(field).map((box) => (box.kind === "text" ? { ...box, kind } : box));
}

export const positionField = (now: number, of: number): FormField => ({
  key: "position",
  kind: "line",
  label: "Position",
  hint: `From 1 to ${of}.`,
  value: String(now),
  max: 3,
  required: true,
});

export function readPosition(texts: Readonly<Record<string, string>>): number {
  const position = Number(texts.position);
  if (Number.isInteger(position) && position >= 1) return position;
  throw new Refusal("Position: must be a whole number, counted from 1.");
}
