import type { APIEmbed } from "discord.js";
import { literal } from "../../bot/markdown.ts";
import { clip } from "../../lib/text.ts";

const COLOUR = 0xb8860b;

/** An embed in Troupe's colour. The description is Markdown, and the rest is plain text. */
export const embed = (title: string, description = "", footer = ""): APIEmbed => ({
  color: COLOUR,
  title: clip(literal(title), 256),
  ...(description && { description }),
  ...(footer && { footer: { text: footer } }),
});
