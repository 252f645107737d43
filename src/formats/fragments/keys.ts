import type { Decision, Fragment } from "../../story/fragments/fragment.ts";
import type { List } from "../../story/fragments/lists.ts";
import {
  COOLDOWN_LIMIT,
  type FieldKey,
  GATE_REPLIES_LIMIT,
  problemsWith,
} from "../../story/fragments/rules.ts";
import { DECISION_KEYS, readDecision, writeDecision } from "./decision.ts";
import type { Item } from "./item.ts";

const TYPES = ["string", "array", "feedback", "state", "post_processing", "decision"] as const;
/** What other revisions of Orb call post-processing, and the forerunners of state. */
const OTHER_TYPES = ["recast", "rewrite", "progressive", "direction_note"] as const;

/** In order of precedence. `post_processing_…` is written, because every revision reads it. */
const GATE = ["recast_gate", "post_processing_gate", "gate_question"] as const;
const GATE_REPLIES = [
  "recast_gate_replies",
  "post_processing_gate_replies",
  "gate_replies",
] as const;

/** The fragment is of no use if the item has faults afterwards. */
export function readItem(item: Item, list: List): Fragment {
  const fragment = {
    id: item.text("id"),
    label: item.text("label"),
    description: item.text("description"),
    enabled: item.flag("enabled", true),
    cooldown: item.count("cooldown_turns", COOLDOWN_LIMIT),
    ...(list === "mood" ? readMood(item) : readInteractive(item)),
    unread: item.unread,
  };
  const keys: Partial<Record<FieldKey, string>> = DECISION_KEYS;
  for (const { field, text } of problemsWith(fragment)) item.fault(keys[field] ?? field, text);
  return fragment;
}

const readMood = (item: Item) => ({
  type: "mood" as const,
  promptText: item.text("prompt_text"),
  negativePrompt: item.text("negative_prompt"),
});

const readInteractive = (item: Item) => ({
  injectionLabel: item.text("injection_label"),
  ...readByType(item),
});

function readByType(item: Item) {
  const type = item.choice("field_type", [...TYPES, ...OTHER_TYPES], "string");
  switch (type) {
    case "string":
    case "array":
    case "feedback":
      return { type, required: item.flag("required", false) };
    case "state":
    case "progressive":
    case "direction_note": {
      const settings = type === "state" ? readState(item) : readLegacyState(item, type);
      const required = item.flag("required", false);
      if (required && (settings.mode !== "value" || settings.update !== "before_writer")) {
        item.remarks.push("`required` counts only for one value that is updated before the Writer");
      }
      return { type: "state" as const, ...settings, ...readTableKeys(item), required };
    }
    case "post_processing":
    case "recast":
    case "rewrite":
      return {
        type: item.readAs("field_type", type, "post_processing" as const),
        gate: item.text(item.spelling(...GATE)),
        gateReplies: item.count(item.spelling(...GATE_REPLIES), GATE_REPLIES_LIMIT),
      };
    case "decision":
      return { type, ...readDecision(item), ...readTableKeys(item) };
  }
}

const readTableKeys = (item: Item) => ({
  scope: item.choice("scope", ["scene", "player"], "scene"),
  visibility: item.choice("visibility", ["owner", "table"], "owner"),
});

/** Troupe's own keys, left out at their defaults so that Orb's files come back as they were. */
const writeTableKeys = ({ scope, visibility }: Pick<Decision, "scope" | "visibility">) => ({
  ...(scope === "player" && { scope }),
  ...(visibility === "table" && { visibility }),
});

const readState = (item: Item) => ({
  mode: item.choice("state_mode", ["value", "entries"], "value"),
  update: item.choice("state_update", ["after_reply", "before_writer", "manual"], "after_reply"),
  inject: item.choice("state_inject", ["off", "director", "writer", "both"], "both"),
});

function readLegacyState(item: Item, type: "progressive" | "direction_note") {
  item.readAs("field_type", type, "state");
  const timing = type === "progressive" ? "pre_writer" : item.take("direction_note_timing");
  const early = timing === "pre_writer";
  if (timing && !early) item.readAs("direction_note_timing", timing, "after_reply");
  const fixed = <const V extends string>(key: string, value: V) => item.choice(key, [value], value);
  return {
    mode: fixed("state_mode", type === "progressive" ? "value" : "entries"),
    update: fixed("state_update", early ? "before_writer" : "after_reply"),
    inject: fixed("state_inject", "both"),
  };
}

export function writeItem(fragment: Fragment): Record<string, unknown> {
  const { id, label, description, enabled, cooldown } = fragment;
  const own = {
    id,
    label,
    ...(fragment.type !== "mood" && {
      field_type: fragment.type,
      injection_label: fragment.injectionLabel,
    }),
    description,
    enabled,
    cooldown_turns: cooldown,
    ...writeByType(fragment),
  };
  // A key left over from before a change of type must not outrank what the fragment says now.
  const rivals: string[] = fragment.type === "post_processing" ? [...GATE, ...GATE_REPLIES] : [];
  const kept = Object.entries(fragment.unread).filter(
    ([key]) => !Object.hasOwn(own, key) && !rivals.includes(key),
  );
  return { ...own, ...Object.fromEntries(kept) };
}

function writeByType(fragment: Fragment): Record<string, unknown> {
  switch (fragment.type) {
    case "mood":
      return { prompt_text: fragment.promptText, negative_prompt: fragment.negativePrompt };
    case "string":
    case "array":
    case "feedback":
      return { required: fragment.required };
    case "state":
      return {
        required: fragment.required,
        state_mode: fragment.mode,
        state_update: fragment.update,
        state_inject: fragment.inject,
        ...writeTableKeys(fragment),
      };
    case "post_processing":
      return {
        post_processing_gate: fragment.gate,
        post_processing_gate_replies: fragment.gateReplies,
      };
    case "decision":
      return { ...writeDecision(fragment), ...writeTableKeys(fragment) };
  }
}
