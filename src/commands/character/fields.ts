import { avatarLink } from "../../bot/avatar.ts";
import { Refusal } from "../../lib/refusal.ts";
import { CARD_TEXT_LIMIT, type Card, NAME_LIMIT, PROFILE_LIMIT } from "../../story/card.ts";

type TextKey = { [K in keyof Card]-?: Card[K] extends string ? K : never }[keyof Card];

export interface CardField {
  key: TextKey;
  label: string;
  hint: string;
  max: number;
}

const field = (key: TextKey, label: string, hint: string, max = CARD_TEXT_LIMIT): CardField => ({
  key,
  label,
  hint,
  max,
});

export const CARD_FIELDS: readonly CardField[] = [
  field("name", "Name", "Shown on their posts.", NAME_LIMIT),
  field("nickname", "Nickname", "Another name that they answer to.", NAME_LIMIT),
  field(
    "profile",
    "Public profile",
    "A line on what everyone knows of them, players included.",
    PROFILE_LIMIT,
  ),
  field(
    "description",
    "Description",
    "Who they are. Secrets are safe here. {{char}} is their name.",
  ),
  field("personality", "Personality", "How they behave and talk."),
  field("scenario", "Scenario", "The situation that they bring to a scene."),
  field("greeting", "Greeting", "Their post that opens a scene. {{user}} is whoever starts it."),
  field("examples", "Example dialogue", "Samples of their voice, each after <START>."),
  field("systemPrompt", "System prompt", "Replaces the style rules. {{original}} quotes them."),
  field("postHistory", "Post-history instructions", "Sent last, whenever they are about to speak."),
  field(
    "avatarUrl",
    "Avatar link",
    "A public https:// link, in place of an uploaded picture.",
    2048,
  ),
  field("creatorNotes", "Creator's notes", "For people only: never sent to a model."),
];

export function cardField(key: string): CardField {
  const found = CARD_FIELDS.find((candidate) => candidate.key === key);
  if (!found) throw new Refusal("A character has no such field. Open `/character edit` again.");
  return found;
}

export function withField(card: Card, { key, label }: CardField, text: string): Card {
  if (key !== "avatarUrl" || !text) return { ...card, [key]: text };
  const avatarUrl = avatarLink(text);
  if (!avatarUrl) {
    throw new Refusal(`${label}: Discord needs a public https:// link that leads to the picture.`);
  }
  return avatarUrl === card.avatarUrl ? card : { ...card, avatarUrl, portrait: "" };
}
