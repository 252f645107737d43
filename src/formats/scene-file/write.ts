import { statedSettings } from "./format.ts";
import type { SceneFile } from "./schema.ts";

/** The lines of Troupe's own file. */
export function* writeSceneFile(file: SceneFile): Generator<string> {
  const { header, cast, messages, hidden, pins } = file;
  const fragments = file.fragments.map((fragment) => ({ kind: "fragment", fragment }));
  const lorebooks = file.lorebooks.map((book) => ({ kind: "lorebook", book }));
  for (const entries of [
    [{ ...header, settings: statedSettings(header) }],
    cast,
    fragments,
    lorebooks,
    messages,
    hidden,
    pins,
    [{ kind: "end" }],
  ]) {
    for (const entry of entries) yield JSON.stringify(entry);
  }
}
