import { Refusal } from "../lib/refusal.ts";
import { readChat } from "./chat/read.ts";
import { unpackText } from "./jsonl/packing.ts";
import { jsonRowsIn } from "./jsonl/rows.ts";
import { readSceneFile } from "./scene-file/read.ts";
import type { SceneFile } from "./scene-file/schema.ts";
import { refuseSetup } from "./setup-kind.ts";

export interface SceneReading {
  source: "sillytavern" | "troupe";
  file: SceneFile;
  /** Notes for the importer on what the file has and Troupe does not use. Safe as Markdown. */
  remarks: string[];
}

/** Reads a SillyTavern chat or Troupe's own file. A chat with no times of its own starts `now`. */
export async function readScene(
  bytes: Uint8Array,
  { now }: { now: number },
): Promise<SceneReading> {
  const rows = jsonRowsIn(await unpackText(bytes));
  const first = await rows.next();
  if (first.done) throw new Refusal("That file is empty. Export it again and upload the new one.");
  refuseSetup(first.value.fields);
  if (first.value.fields.kind === "troupe-scene") {
    return { source: "troupe", file: await readSceneFile(first.value, rows), remarks: [] };
  }
  return { source: "sillytavern", ...(await readChat(first.value, rows, now)) };
}
