import { activeIds } from "../../formats/scene-file/branch.ts";
import type { FilePin, SceneFile } from "../../formats/scene-file/schema.ts";
import { Refusal } from "../../lib/refusal.ts";
import { alwaysPinsFit } from "../../pipeline/prompt/pins.ts";
import type { Store } from "../../storage/store.ts";
import {
  type Pin,
  pinnedIn,
  pinnedLineIndex,
  type ScenePins,
  withBranch,
} from "../../story/memory/pins.ts";
import { importedOrigin } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import type { WitnessNames } from "./export-witnesses.ts";
import { idsOfNames } from "./import-witnesses.ts";

/** A scene's pins with no account or post, and with each message id replaced by its place in the file. */
export async function pinsForFile(
  store: Store,
  scene: Scene,
  names: WitnessNames,
  places: ReadonlyMap<number, number>,
): Promise<FilePin[]> {
  const inFile: FilePin[] = [];
  for (const pin of (await store.pins.get(scene.id))?.pins ?? []) {
    const place = places.get(pin.message);
    if (place === undefined) continue;
    const common = { name: pin.name, at: pin.at, message: place };
    if (pin.kind === "typed") {
      const { text, byOwner, always, struck } = pin;
      const character = pin.character && names.ofOnlyReader(pin.character);
      const lastRead = places.get(Math.min(pin.lastRead, scene.lastMessage));
      const typed = { text, byOwner, character, always, lastRead, struck };
      inFile.push({ kind: "pin", ...common, ...typed, witnesses: names.of(pin.witnesses) });
      continue;
    }
    const message = await store.tree(scene.id).get(pin.message);
    const line = pinnedLineIndex(message, pin);
    if (pinnedIn(message, pin)) inFile.push({ kind: "remembered", ...common, line });
  }
  return inFile;
}

/** A file's pins, which belong to no account. `idFor` gives a character's id on this server. */
export function pinsFromFile(file: SceneFile, idFor: (name: string) => string): ScenePins {
  const pins = file.pins.map((pin, index): Pin => {
    const origin = { id: index + 1, authorId: importedOrigin(pin.name).authorId };
    if (pin.kind === "remembered") return { ...pin, ...origin, kind: "post" };
    const { character: name, lastRead = pin.message } = pin;
    const character = name === undefined ? undefined : { id: idFor(name), name };
    const witnesses = idsOfNames(pin.witnesses, idFor);
    return { ...pin, ...origin, kind: "typed", character, lastRead, witnesses };
  });
  if (!alwaysPinsFit(pins)) {
    throw new Refusal(
      "Nothing was imported: the pins with `always` are too long together. Take `always` off some in the file.",
    );
  }
  const active = new Set(activeIds(file));
  return withBranch({ lastId: pins.length, pins }, file.header.head, (id) => active.has(id));
}
