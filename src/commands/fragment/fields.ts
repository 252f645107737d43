import type { FormField } from "../../bot/interactions/forms.ts";
import { Refusal } from "../../lib/refusal.ts";
import { oneLine } from "../../lib/text.ts";
import { FRAGMENT_TYPES, type Fragment, TYPE_NAMES } from "../../story/fragments/fragment.ts";
import { fieldOf, withType } from "../../story/fragments/rules.ts";
import {
  type Decision,
  OUTCOME_FIELDS,
  type Outcome,
} from "../../story/fragments/types/decision.ts";
import type { ChoiceField, TypedField } from "../../story/fragments/types/declare.ts";
import { parseNumber } from "../../story/numbers.ts";
import { longTextFields } from "../kit/long-text.ts";

/** A field as the editor shows it, with the value that it has in one fragment or outcome. */
interface Shown<T> {
  key: string;
  label: string;
  value: string;
  /** Returns the fragment or outcome with this field changed to what was typed or picked. */
  set(value: string): T;
}

export type FormSetting<T = Fragment> = Shown<T> & {
  kind: "line" | "text";
  hint: string;
  max: number;
};
export type MenuSetting = Shown<Fragment> & {
  kind: "choice";
  options: { value: string; label: string; description: string }[];
};

const NUMBER_LENGTH = 24;

export const typeOption = (value: Fragment["type"]) => {
  const { name, purpose } = FRAGMENT_TYPES[value];
  return { value, label: name, description: purpose };
};

function formSetting<T extends object>(owner: T, key: string, field: TypedField): FormSetting<T> {
  const { kind, label, hint, max } = field;
  const value = String(Reflect.get(owner, key) ?? "");
  const parse = (typed: string) => {
    if (kind === "text") return typed;
    if (kind === "line") return typed === value ? value : oneLine(typed);
    if (!typed) return kind === "count" ? 0 : null;
    // What is no number becomes NaN, so that the fragment's rules say which numbers would do.
    if (kind === "number") return parseNumber(typed) ?? Number.NaN;
    return Number(typed.replace(/^0,/, "0."));
  };
  const box =
    kind === "text" || kind === "line"
      ? { kind, max }
      : { kind: "line" as const, max: NUMBER_LENGTH };
  return { ...box, key, label, hint, value, set: (typed) => ({ ...owner, [key]: parse(typed) }) };
}

function menuSetting(fragment: Fragment, key: string, field: ChoiceField<Fragment>): MenuSetting {
  const offered = field.offered?.(fragment) ?? Object.keys(field.choices);
  const options = Object.entries(field.choices)
    .filter(([value]) => offered.includes(value))
    .map(([value, [label, description]]) => ({ value, label, description }));
  const set = (picked: string) => {
    if (!offered.includes(picked)) noLongerApplies();
    const value = field.kind === "flag" ? picked === "true" : picked;
    return field.set?.(fragment, picked) ?? { ...fragment, [key]: value };
  };
  const value = String(field.implied?.(fragment) ?? Reflect.get(fragment, key));
  return { kind: "choice", key, label: field.label, value, options, set };
}

function typeSetting(fragment: Fragment): MenuSetting {
  const types = TYPE_NAMES.filter((type) => type !== "mood");
  const set = (picked: string) =>
    withType(fragment, types.find((type) => type === picked) ?? noLongerApplies());
  const options = types.map(typeOption);
  return { kind: "choice", key: "type", label: "Type", value: fragment.type, options, set };
}

/** The fields that the editor shows for a fragment, which depend on its type and settings. */
export function settingsOf(fragment: Fragment): (FormSetting | MenuSetting)[] {
  const { list, fields, shown } = FRAGMENT_TYPES[fragment.type];
  const interactive = list === "interactive";
  const own = shown?.(fragment) ?? [...Object.keys(fields), "cooldown"];
  const keys = ["label", "id", interactive && "injectionLabel", "description", ...own];
  const settings = keys.flatMap<FormSetting | MenuSetting>((key) => {
    const field = key && fieldOf(fragment.type, key);
    if (!field || field.kind === "outcomes") return [];
    return "choices" in field
      ? menuSetting(fragment, key, field)
      : formSetting(fragment, key, field);
  });
  return interactive ? [...settings, typeSetting(fragment)] : settings;
}

export const formSettingsOf = (f: Fragment) => settingsOf(f).filter((it) => it.kind !== "choice");
export const menuSettingsOf = (f: Fragment) => settingsOf(f).filter((it) => it.kind === "choice");

/** Only a choice's outcomes are named by their author. */
export const outcomeSettings = ({ question }: Decision, outcome: Outcome) =>
  Object.entries(OUTCOME_FIELDS)
    .filter(([key]) => key !== "name" || question === "choice")
    .map(([key, field]) => formSetting(outcome, key, field));

export function outcomeName({ question }: Decision, { name }: Outcome): string {
  if (question === "noul") return name === "true" ? "Yes" : "No";
  return question === "score" ? `Level ${name}` : name;
}

export const typeNamed = (name = ""): Fragment["type"] =>
  TYPE_NAMES.find((type) => type === name) ?? noLongerApplies();

export function noLongerApplies(): never {
  throw new Refusal("That no longer applies: the fragment has changed. Open it again.");
}

export const fieldNamed = <F extends { key: string }>(fields: readonly F[], key = ""): F =>
  fields.find((field) => field.key === key) ?? noLongerApplies();

export function formFields<T>(field: FormSetting<T>): FormField[] {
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
