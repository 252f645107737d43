import { customId } from "../../bot/custom-id.ts";
import { type Action, action } from "./declare.ts";

type Args = (string | number)[];

/** For authors' editors, whose views lead to each other in circles and so link by name. */
export function editorOf<Key extends string>(names: Record<Key, string>) {
  return {
    idOf: (key: Key, ...args: Args): string => customId(names[key], ...args),
    /** The first page of a screen or picker. */
    pageOf: (key: Key, ...args: Args): string => customId(names[key], ...args, 0),
    editing: (key: Key, run: Action["run"]): Action =>
      action({ name: names[key], access: "author", run }),
  };
}
