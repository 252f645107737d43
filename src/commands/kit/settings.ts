import { literal } from "../../bot/markdown.ts";
import { oneLine } from "../../lib/text.ts";
import type { Setting, SettingsTable } from "../../story/settings/setting.ts";
import { optionName } from "./declare.ts";
import { choice, flag, integer, number, type Option, optional, text } from "./options.ts";

function optionFor(it: Setting): Option<unknown> {
  if (it.kind === "flag") return flag(it.description);
  if (it.kind === "choice") return choice(it.description, it.choices);
  if (it.kind === "text") return text(it.description, it.max, it.isLine ? oneLine : undefined);
  return { integer, number }[it.kind](it.description, ...it.range);
}

/** Discord sends no empty option, so a text is cleared with a word. */
export const unlessNone = (typed: string): string => (typed.toLowerCase() === "none" ? "" : typed);

/** An optional option for each setting, under the setting's key. */
export function settingOptions<S extends SettingsTable>(table: S) {
  const options = Object.entries(table).map(([key, it]) => [key, optional(optionFor(it))]);
  return Object.fromEntries(options) as { [K in keyof S]: Option<S[K]["default"] | undefined> };
}

/** A setting's line on a screen. A text may hold backticks, so it stands outside the code span. */
export function settingLine(key: string, setting: Setting, value: unknown, meaning?: string) {
  if (setting.kind === "text") return `\`${optionName(key)}:\` ${literal(`${value}`)}`;
  return `\`${optionName(key)}: ${value}\` ${meaning ?? `${setting.description}.`}`;
}
