import { customId } from "../../bot/components.ts";
import { type Action, action } from "./declare.ts";

type Args = (string | number)[];

/** Links an editor's views by action name, since importing each other would make a circle. */
export function editorLinks<Key extends string>(names: Record<Key, string>) {
  return {
    idOf: (key: Key, ...args: Args): string => customId(names[key], ...args),
    /** The first page of a screen or picker. */
    pageOf: (key: Key, ...args: Args): string => customId(names[key], ...args, 0),
    editing: (key: Key, run: Action["run"]): Action =>
      action({ name: names[key], access: "author", run }),
  };
}
