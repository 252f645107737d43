import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../../lib/refusal.ts";
import { oneLine } from "../../lib/text.ts";
import { FRAGMENT_TYPES, type Fragment, fragmentSchema } from "./fragment.ts";
import { OUTCOME_FIELDS } from "./types/decision.ts";
import {
  COOLDOWN_LIMIT,
  type FieldCheck,
  type FragmentField,
  typedField,
} from "./types/declare.ts";

const HINTS = {
  label: "Its name in lists and in the Inspector.",
  id: "Its key in files and tools. Scenes' switches and state stay with the old ID.",
  heading: "Its heading in prompts. If empty, the label.",
  cooldown: `How many exchanges it rests for after acting: 0 to ${COOLDOWN_LIMIT}.`,
};

/** The fields that do not depend on the type. */
export const FRAGMENT_FIELDS = {
  label: typedField("line", "Label", "label", 200, HINTS.label),
  id: typedField("line", "ID", "id", 64, HINTS.id),
  injectionLabel: typedField("line", "Injection label", "injection_label", 200, HINTS.heading),
  cooldown: typedField("count", "Cooldown", "cooldown_turns", COOLDOWN_LIMIT, HINTS.cooldown),
};

/** A fragment's id names an argument of the Agent's tools, which already have these arguments. */
const RESERVED_IDS = ["moods", "speaking_plan", "retire"];

export const ownFieldsOf = (
  type: Fragment["type"],
): [key: string, field: FragmentField<Fragment>][] => Object.entries(FRAGMENT_TYPES[type].fields);

/** Any field that a fragment of this type, or one of its outcomes, can have. */
export function fieldOf(type: Fragment["type"], key: string): FragmentField<Fragment> {
  const { descriptionHint, fields } = FRAGMENT_TYPES[type];
  const description = typedField("text", "Description", "description", 10_000, descriptionHint);
  const all: Record<string, FragmentField<Fragment>> = {
    ...FRAGMENT_FIELDS,
    ...OUTCOME_FIELDS,
    description,
    ...fields,
  };
  if (!all[key]) throw new Error(`A ${type} fragment has no field ${key}`);
  return all[key];
}

export const newFragment = (type: Fragment["type"], id: string, label: string): Fragment =>
  fragmentSchema.parse({ ...FRAGMENT_TYPES[type].initial, type, id, label });

export function idProblem({ type, id }: Pick<Fragment, "type" | "id">): string | undefined {
  if (!/^[a-z0-9][a-z0-9_-]{0,63}$/.test(id)) {
    return "must be 1 to 64 lower-case letters, digits, `-` or `_`, and start with a letter or digit";
  }
  const reserved = type !== "mood" && RESERVED_IDS.includes(id);
  return reserved ? `cannot be \`${id}\`, which is reserved` : undefined;
}

/** Everything that keeps a fragment from being saved. */
export function problemsWith(fragment: Fragment): { field: string; text: string }[] {
  const counts = Object.entries(fragment).flatMap(([key, value]): FieldCheck[] => {
    if (typeof value !== "number") return [];
    const field = fieldOf(fragment.type, key);
    if (field.kind !== "count") return [];
    const inRange = Number.isInteger(value) && value >= 0 && value <= field.max;
    return [[key, !inRange && `must be a whole number from 0 to ${field.max}`]];
  });
  const checks: FieldCheck[] = [
    ["id", idProblem(fragment)],
    ["label", !oneLine(fragment.label) && "must not be blank"],
    ...counts,
    ...(FRAGMENT_TYPES[fragment.type].checks?.(fragment) ?? []),
  ];
  return checks.flatMap(([field, text]) => (text ? { field, text } : []));
}

/** Problems that it had `before` an edit are let by, so that it can be switched off or mended field by field. */
export function assertValid(fragment: Fragment, before?: Fragment): void {
  const old = before ? problemsWith(before) : [];
  const isOld = (problem: unknown) => old.some((it) => isDeepStrictEqual(it, problem));
  const lines = problemsWith(fragment)
    .filter((it) => !isOld(it))
    .map(({ field, text }) => `${fieldOf(fragment.type, field).label}: ${text}.`);
  if (lines.length > 0) throw new Refusal(lines.join("\n"));
}

/** Changes the type. A value is kept if both types declare the very same field for it, or the same spellings. */
export function withType(fragment: Fragment, type: Fragment["type"]): Fragment {
  if (type === fragment.type) return fragment;
  const former = new Map(ownFieldsOf(fragment.type));
  const identity = (field?: FragmentField<Fragment>) => field?.spellings ?? field;
  const reset = ownFieldsOf(type).filter(([key, it]) => identity(former.get(key)) !== identity(it));
  const unset = Object.fromEntries(reset.map(([key]) => [key, undefined]));
  return fragmentSchema.parse({ ...fragment, ...unset, ...FRAGMENT_TYPES[type].initial, type });
}

/** The texts that a change of type or question would drop, other than those Troupe filled in. */
export function textLost(before: Fragment, after: Fragment): string[] {
  const spared = new Set(["", ...textsOf(after), ...textsOf(newFragment(before.type, "", ""))]);
  return textsOf(before).filter((text) => !spared.has(text));
}

function textsOf(fragment: Fragment): string[] {
  const texts = ownFieldsOf(fragment.type)
    .filter(([, { kind }]) => kind === "text" || kind === "line")
    .map(([key]) => String(Reflect.get(fragment, key)));
  if (fragment.type !== "decision") return texts;
  const ownName = (name: string) =>
    fragment.question === "choice" && !/^(yes|no|level_\d)$/.test(name) ? name : "";
  return [
    ...texts,
    ...fragment.outcomes.flatMap((it) => [ownName(it.name), it.meaning, it.guidance]),
  ];
}
