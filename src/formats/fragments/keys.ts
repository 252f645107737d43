import { z } from "zod";
import {
  FRAGMENT_TYPES,
  type Fragment,
  fragmentSchema,
  TYPE_NAMES,
} from "../../story/fragments/fragment.ts";
import type { FragmentList } from "../../story/fragments/lists.ts";
import {
  FRAGMENT_FIELDS,
  fieldOf,
  newFragment,
  ownFieldsOf,
  problemsWith,
} from "../../story/fragments/rules.ts";
import type { FragmentField } from "../../story/fragments/types/declare.ts";
import { readDecision, writeDecision } from "./decision.ts";
import type { ItemReader } from "./item.ts";
import { readStartingValue, writeStartingValue } from "./state.ts";

/** What other revisions of Orb call a type. A declared type of the same name comes first. */
const ALIASES = new Map<unknown, Fragment["type"]>([
  ["recast", "post_processing"],
  ["progressive", "state"],
  ["direction_note", "state"],
]);

/** The result must not be used if `item` has faults afterwards. */
export function readItem(item: ItemReader, list: FragmentList): Fragment {
  const values: Record<string, unknown> = {
    id: item.text("id"),
    label: item.text("label"),
    description: item.text("description"),
    enabled: item.flag("enabled", true),
    cooldown: readField(item, FRAGMENT_FIELDS.cooldown, 0),
    injectionLabel: list === "interactive" && item.text("injection_label"),
  };
  const written = list === "mood" ? "mood" : (item.take("field_type") ?? "string");
  const declared = TYPE_NAMES.find(
    (type) => type === written && FRAGMENT_TYPES[type].list === list,
  );
  const type = item.readAs("field_type", written, declared ?? ALIASES.get(written) ?? "string");
  if (type === "decision") Object.assign(values, readDecision(item));
  if (type === "state" && !declared) Object.assign(values, readOlderState(item, written));
  if (type === "state") values.startsAs = readStartingValue(item);
  const defaults = newFragment(type, "", "");
  for (const [key, field] of ownFieldsOf(type)) {
    const value = key in values ? values[key] : readField(item, field, Reflect.get(defaults, key));
    if (value !== undefined) values[key] = value;
  }

  const fragment = { ...fragmentSchema.parse({ ...values, type }), unread: item.unread };
  const remark = FRAGMENT_TYPES[type].importRemark?.(fragment);
  if (remark) item.remarks.push(remark);
  for (const { field, text } of problemsWith(fragment))
    item.fault(fieldOf(type, field).fileKey, text);
  return fragment;
}

function readField(item: ItemReader, field: FragmentField<Fragment>, byDefault: unknown) {
  const key = field.spellings ? item.spelling(...field.spellings) : field.fileKey;
  switch (field.kind) {
    case "line":
    case "text":
      return item.text(key);
    case "count":
      return item.count(key, field.max);
    case "share":
    case "number":
      return item.parsed(key, z.number(), "a number") ?? null;
    case "flag":
      return item.flag(key, byDefault === true);
    case "choice":
      if (field.implied) return item.optionalChoice(key, Object.keys(field.choices));
      return item.choice(key, Object.keys(field.choices), String(byDefault));
    case "outcomes":
      throw new Error("Outcomes are read by readDecision");
  }
}

/** Orb's `progressive` and `direction_note` types are state fragments with fixed settings. */
function readOlderState(item: ItemReader, type: unknown) {
  const timing = type === "progressive" ? "pre_writer" : item.take("direction_note_timing");
  const early = timing === "pre_writer";
  if (timing && !early) item.readAs("direction_note_timing", timing, "after_reply");
  const fixed = (key: string, value: string) => item.choice(key, [value], value);
  return {
    mode: fixed("state_mode", type === "progressive" ? "value" : "entries"),
    update: fixed("state_update", early ? "before_writer" : "after_reply"),
    inject: fixed("state_inject", "both"),
  };
}

export function writeItem(fragment: Fragment): Record<string, unknown> {
  const { type, id, label, description, enabled, cooldown } = fragment;
  const item: Record<string, unknown> = {
    id,
    label,
    ...(type !== "mood" && { field_type: type, injection_label: fragment.injectionLabel }),
    description,
    enabled,
    cooldown_turns: cooldown,
    ...(type === "decision" && writeDecision(fragment)),
  };
  for (const [key, { fileKey, omitted }] of ownFieldsOf(type)) {
    const value: unknown = Reflect.get(fragment, key);
    if (value !== omitted) item[fileKey] ??= value;
  }
  if (type === "state") Object.assign(item, writeStartingValue(fragment));
  // A key left over from before a change of type must not override what the fragment says now.
  const spellings = ownFieldsOf(type).flatMap(([, field]) => field.spellings ?? []);
  const kept = Object.entries(fragment.unread).filter(
    ([key]) => !Object.hasOwn(item, key) && !spellings.includes(key),
  );
  return { ...item, ...Object.fromEntries(kept) };
}
