import { digest } from "../../lib/digest.ts";
import { Refusal } from "../../lib/refusal.ts";
import { type FragmentState, fragmentStatesOf } from "../../scenes/state.ts";
import { foldName } from "../../story/lookup.ts";
import { type Context, sceneOf } from "../kit/call.ts";

/** Stands for a fragment in a button's id, where its own would not fit. */
export const handleOf = ({ id }: { id: string }): string => digest(id);

export const standings = (context: Context) => fragmentStatesOf(context.store, sceneOf(context));

export async function standingAt(context: Context, handle = ""): Promise<FragmentState> {
  const found = (await standings(context)).find((standing) => handleOf(standing) === handle);
  if (!found) throw new Refusal("That fragment is no longer in this scene. See `/state show`.");
  return found;
}

export const playerHandle = (name: string): string => handleOf({ id: foldName(name) });
