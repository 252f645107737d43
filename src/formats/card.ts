import { z } from "zod";
import { type Card, cardSchema, NAME_LIMIT } from "../story/card.ts";
import { Refusal } from "../story/refusal.ts";
import { takeFragments } from "./fragments.ts";
import { readJson } from "./json.ts";

type Fields = Record<string, unknown>;

const fieldsSchema = z.record(z.string(), z.unknown());

const text = z
  .union([z.string(), z.number().transform(String)], "must be text")
  .nullish()
  .transform((value) => (value ?? "").replace(/\r\n?/g, "\n"));

const texts = z
  .preprocess(
    (value) => (typeof value === "string" ? [value] : (value ?? [])),
    z.array(text, "must be a list of texts"),
  )
  .transform((list) => list.filter((item) => item.trim() !== ""));

// Some exporters write an empty object as an empty list.
const object = z.preprocess(
  (value) => (isEmpty(value) ? {} : value),
  z.record(z.string(), z.unknown(), "must be an object"),
);

const mappedSchema = z.object({
  name: text,
  nickname: text,
  description: text,
  personality: text,
  scenario: text,
  first_mes: text,
  alternate_greetings: texts,
  mes_example: text,
  system_prompt: text,
  post_history_instructions: text,
  creator_notes: text,
  extensions: object,
});

const avatarSchema = z.url({ protocol: /^https$/ }).max(2048);

/** Keys that no other kind of JSON file is likely to have. */
const CARD_KEYS = ["personality", "scenario", "first_mes", "mes_example"];
const PYGMALION_KEYS = {
  char_name: "name",
  char_persona: "description",
  char_greeting: "first_mes",
  world_scenario: "scenario",
  example_dialogue: "mes_example",
};

/**
 * Reads a V1, V2 or V3 character card from a JSON file. `onRemark` hears of whatever in its
 * fragments was read differently than written, or is not acted on.
 */
export function readCard(bytes: Uint8Array, onRemark?: (remark: string) => void): Card {
  const { spec, spec_version: _, ...fields } = flatten(readJson(bytes));
  refuseOtherFormats(fields, spec);

  const parsed = mappedSchema.safeParse({
    ...fields,
    creator_notes: fields.creator_notes || fields.creatorcomment,
  });
  if (!parsed.success) {
    const faults = parsed.error.issues.map(
      ({ path, message }) => `\`${String(path[0])}\` ${message}`,
    );
    throw new Refusal(`In that card, ${[...new Set(faults)].join(" and ")}. Fix it and try again.`);
  }
  const card = parsed.data;
  const name = oneLine(card.name, "name");
  if (name === "") throw new Refusal("That card has no name. Fill in its `name` and try again.");

  const avatarUrl = avatarSchema.safeParse(fields.avatar).data;
  const isRead = (key: string) =>
    Object.hasOwn(mappedSchema.shape, key) ||
    key === "character_book" ||
    (key === "avatar" && avatarUrl !== undefined) ||
    (key === "creatorcomment" && fields.creatorcomment === card.creator_notes);

  const { fragments, unusable, remarks, extensions } = takeFragments(card.extensions);
  for (const remark of remarks) onRemark?.(remark);

  return cardSchema.parse({
    name,
    nickname: oneLine(card.nickname, "nickname"),
    description: card.description,
    personality: card.personality,
    scenario: card.scenario,
    greeting: card.first_mes,
    alternateGreetings: card.alternate_greetings,
    examples: card.mes_example,
    systemPrompt: card.system_prompt,
    postHistory: card.post_history_instructions,
    creatorNotes: card.creator_notes,
    avatarUrl,
    fragments,
    unusableFragments: unusable,
    characterBook: fields.character_book,
    extensions,
    unread: Object.fromEntries(Object.entries(fields).filter(([key]) => !isRead(key))),
  });
}

/** V2 and V3 keep their fields under `data`, which wins over the V1 copies beside it. */
function flatten(json: unknown): Fields {
  const file = fieldsSchema.safeParse(json).data;
  if (!file) {
    const holds = Array.isArray(json) ? "a list" : "a single value";
    throw new Refusal(`That file is not a character card: it holds ${holds}, not one character.`);
  }
  const { data, ...outer } = file;
  const inner = fieldsSchema.safeParse(data).data;
  if (inner) return { ...outer, ...inner };
  if (isCardSpec(file.spec) && !("name" in file)) {
    throw new Refusal("That card's `data` is missing or is not an object. Export it again.");
  }
  return file;
}

function refuseOtherFormats(fields: Fields, spec: unknown): void {
  const has = (key: string) => Object.hasOwn(fields, key);
  const hasCardKeys = isCardSpec(spec) || CARD_KEYS.some(has);
  if (!hasCardKeys && (spec === "lorebook_v3" || has("entries"))) {
    throw new Refusal("That file is a lorebook (it has `entries`), not a character card.");
  }
  if (!hasCardKeys && ["mes", "messages", "chat_metadata", "user_name"].some(has)) {
    throw new Refusal("That file is a chat file, not a character card.");
  }
  if (!isCardSpec(spec) && has("persona") && (fields.kind === "character" || has("sampleChat"))) {
    throw notReadYet("Agnai", "persona");
  }
  for (const [key, counterpart] of Object.entries(PYGMALION_KEYS)) {
    if (fields[key] && !fields[counterpart]) throw notReadYet("Pygmalion", key);
  }
  // A name and a description alone may be a card; among strange keys they are something else.
  const keys = Object.keys(fields);
  const isBare = has("name") && keys.every((key) => Object.hasOwn(mappedSchema.shape, key));
  if (!hasCardKeys && !isBare) {
    throw new Refusal(
      "That file is not a character card: it has no `first_mes`, `personality` or `scenario`.",
    );
  }
}

function notReadYet(format: string, key: string): Refusal {
  return new Refusal(
    `That card is in ${format}'s format (it has \`${key}\`), which Troupe does not read. ` +
      "Export it as a V2 JSON card and try again.",
  );
}

function oneLine(value: string, key: string): string {
  const line = value.replace(/[\s\p{Cc}]+/gu, " ").trim();
  if (line.length > NAME_LIMIT) {
    throw new Refusal(
      `That card's \`${key}\` is too long: ${line.length} characters, where ${NAME_LIMIT} fit.`,
    );
  }
  return line;
}

function isCardSpec(spec: unknown): boolean {
  return typeof spec === "string" && spec.startsWith("chara_card_");
}

function isEmpty(value: unknown): boolean {
  return !value || (Array.isArray(value) && value.length === 0);
}
