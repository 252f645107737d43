import {
  type APIActionRowComponent,
  type APIButtonComponentWithCustomId,
  type APIComponentInMessageActionRow,
  type APISelectMenuOption,
  ButtonStyle,
  ComponentType,
} from "discord.js";
import { clip } from "../lib/text.ts";

export type ComponentRow = APIActionRowComponent<APIComponentInMessageActionRow>;
export type Button = APIButtonComponentWithCustomId;

const styles = {
  plain: ButtonStyle.Secondary,
  primary: ButtonStyle.Primary,
  danger: ButtonStyle.Danger,
} as const;

export function button(
  label: string,
  id: string,
  { style = "plain", disabled = false }: { style?: keyof typeof styles; disabled?: boolean } = {},
): Button {
  const type = ComponentType.Button;
  return { type, custom_id: id, label: clip(label, 80), style: styles[style], disabled };
}

/** Lays buttons out five to a row, leaving out those that do not apply. */
export function buttons(...wanted: (Button | false | undefined)[]): ComponentRow[] {
  const all = wanted.flatMap((one) => one || []);
  return Array.from({ length: Math.ceil(all.length / 5) }, (_, row) => ({
    type: ComponentType.ActionRow,
    components: all.slice(row * 5, row * 5 + 5),
  }));
}

/** A select of up to 25 options. Discord refuses an empty one, so that is no row at all. */
export function select(
  placeholder: string,
  id: string,
  options: APISelectMenuOption[],
): ComponentRow[] {
  if (options.length === 0) return [];
  const fitted = options.map(({ label, description, ...option }) => ({
    ...option,
    label: clip(label, 100),
    ...(description ? { description: clip(description, 100) } : {}),
  }));
  const type = ComponentType.StringSelect;
  const menu = { type, custom_id: id, placeholder, options: fitted } as const;
  return [{ type: ComponentType.ActionRow, components: [menu] }];
}
