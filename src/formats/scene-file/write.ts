import { mapPaced } from "../../lib/slices.ts";
import type { SceneFile } from "./schema.ts";

/** The lines of Troupe's own file. */
export function writeSceneFile(file: SceneFile): Promise<string[]> {
  const { header, cast, messages, hidden } = file;
  const fragments = file.fragments.map((fragment) => ({ kind: "fragment", fragment }));
  const entries = [header, cast, fragments, messages, hidden, { kind: "end" }].flat();
  return mapPaced(entries, (entry) => JSON.stringify(entry));
}
