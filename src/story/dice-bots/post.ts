import type { RollResult } from "../roll-text.ts";

/** Another bot's post, with its Markdown and mentions as they were sent. */
export interface BotPost {
  content: string;
  answersSlashCommand: boolean;
  embeds: {
    title: string;
    description: string;
    hasAuthor: boolean;
    footer: string;
    fields: { name: string; value: string }[];
  }[];
}

/** What a dice bot's post says was rolled. */
export interface BotRoll {
  results: RollResult[];
  /** The comment, label or title that came with it, which a player may have written. */
  reason: string;
  /** The bot would show a result that a player had typed into their command in just the same way. */
  couldBeTyped?: boolean;
}
