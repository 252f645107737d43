import type { Store } from "../../storage/store.ts";
import { mustBeCut, type Summary } from "../../story/chapters/record.ts";
import { arcsWithout } from "../../story/chapters/remove.ts";
import type { Scene } from "../../story/scene.ts";
import { summariesAt } from "./contents.ts";

// A summary that was written under `knowledge: shared` may span an exit or an entry. Under `witnessed`,
// whoever saw only a part of it would lose that part, so it is written again in pieces.

/** The active branch's summaries, once each such arc has been removed and each such chapter made pending. */
export async function summariesWithoutMixed(store: Store, scene: Scene): Promise<Summary[]> {
  const read = () => summariesAt(store.tree(scene.id), scene.head);
  const summaries = await read();
  if (scene.settings.knowledge !== "witnessed" || !summaries.some(mustBeCut)) return summaries;

  await store.changeScene(scene.id, async (now, { tree }) => {
    const next = async () => (await summariesAt(tree, scene.head)).filter(mustBeCut);
    // Removing an arc uncovers what it folded, which may be mixed too.
    for (let mixed = await next(); mixed.length > 0; mixed = await next()) {
      for (const { last, after, level } of mixed) {
        const message = await tree.get(last);
        const arcs = arcsWithout(message.arcs, (it) => it.after === after);
        await tree.put(level === 0 ? { ...message, chapter: { after } } : { ...message, arcs });
      }
    }
    return now;
  });
  return read();
}
