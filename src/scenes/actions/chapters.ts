import { digest } from "../../lib/digest.ts";
import { Refusal } from "../../lib/refusal.ts";
import type { Store } from "../../storage/store.ts";
import type { Tree } from "../../storage/tree.ts";
import type { Summary } from "../../story/chapters/record.ts";
import { arcsWithout } from "../../story/chapters/remove.ts";
import { witnessesOfStretch } from "../../story/chapters/stretches.ts";
import { ROOT } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import type { ChapterWriter } from "../chapters/chapter-writer.ts";
import { chaptersAt, summariesAt } from "../chapters/contents.ts";
import { measureHistory, owedChapter } from "../chapters/plan.ts";
import { dropArcsOver, type JobResult } from "../chapters/write.ts";
import type { ModelServices } from "../ports.ts";
import { takeSnapshot } from "../snapshot.ts";
import { assertOpen, changeOpenScene } from "../status.ts";

type Reading = Pick<ModelServices, "store" | "channelSync">;

interface Services {
  store: Store;
  chapters: ChapterWriter;
}

/** A chapter or an arc, as a button or a form names it. */
export type SummaryPlace = Pick<Summary, "last" | "level">;

/** The active branch's chapters, and the arcs and chapters that stand for them in prompts. */
export async function contentsOf(store: Store, { id, head }: Scene) {
  const tree = store.tree(id);
  return { chapters: await chaptersAt(tree, head), summaries: await summariesAt(tree, head) };
}

async function summaryIn(tree: Tree, head: number, { last, level }: SummaryPlace) {
  const all = await (level === 0 ? chaptersAt : summariesAt)(tree, head);
  const found = all.find((it) => it.last === last && it.level === level);
  if (found) return found;
  throw new Refusal("That is no longer part of the story so far. Run `/scene summary` again.");
}

export const findSummary = (store: Store, scene: Scene, place: SummaryPlace) =>
  summaryIn(store.tree(scene.id), scene.head, place);

/** When the last message that a summary covers was written. */
export const endTimeOf = async (store: Store, scene: Scene, { last }: SummaryPlace) =>
  (await store.tree(scene.id).get(last)).at;

/** Tells a form's text from any later one, so that saving it cannot bring deleted words back. */
export const versionOf = ({ text = "" }: Summary): string => digest(text);

/** Makes a chapter of all but the last two exchanges. If they are in one, it writes one that is pending. */
export async function compressScene(services: Services & Reading, scene: Scene, askerId: string) {
  const { store, chapters } = services;
  assertOpen(scene);
  const tree = store.tree(scene.id);
  const result = await chapters.writeFor(scene, askerId, async (models) => {
    const now = await store.scenes.require(scene.id);
    const snapshot = await takeSnapshot(services, models, now);
    const { exchanges, kept } = await measureHistory(tree, snapshot, models);
    const last = exchanges.at(-Math.min(kept, 2) - 1)?.at(-1)?.id;
    const job = last ? { last } : owedChapter(await summariesAt(tree, now.head), true, snapshot);
    return job && { kind: "chapter", last: job.last, asked: true };
  });
  if (result) return result;
  throw new Refusal(
    "There is nothing to compress yet: the last two exchanges always stay as they are. Play on first.",
  );
}

/** Has a chapter written anew. It keeps its text if that fails. */
export function redoChapter(
  { chapters }: Services,
  scene: Scene,
  askerId: string,
  { last }: SummaryPlace,
): Promise<JobResult | undefined> {
  assertOpen(scene);
  return chapters.writeFor(scene, askerId, async () => ({ kind: "chapter", last, asked: true }));
}

/** Removes an arc. What it folded is folded anew in the background. */
export async function redoArc(
  { store, chapters }: Services,
  sceneId: string,
  askerId: string,
  place: SummaryPlace,
) {
  await changeOpenScene(store, sceneId, async (scene, { tree }) => {
    const arc = await summaryIn(tree, scene.head, place);
    const message = await tree.get(arc.last);
    await tree.put({ ...message, arcs: arcsWithout(message.arcs, (it) => it.after === arc.after) });
    return scene;
  });
  chapters.catchUp(sceneId, { payers: [askerId] });
}

/** Who knows a summary. A pending chapter does not record that yet. */
async function witnessesOf(tree: Tree, summary: Summary) {
  if (summary.text !== undefined) return summary;
  const { after, last } = summary;
  // Messages that record no witnesses come before all that do, and may be a whole imported chat.
  const covered = await tree.branchBackTo(last, (it) => it.parent === after || !it.witnesses);
  return witnessesOfStretch(covered);
}

/** `version` is that of the text which the owner was shown. */
export async function editSummary(
  { store, chapters }: Services,
  sceneId: string,
  askerId: string,
  { version, ...place }: SummaryPlace & { version: string },
  text: string,
) {
  if (!text) {
    throw new Refusal(
      "Summary: it cannot be empty, since it stands in for that part of the story.",
    );
  }
  await changeOpenScene(store, sceneId, async (scene, { tree }) => {
    const summary = await summaryIn(tree, scene.head, place);
    if (versionOf(summary) !== version) {
      throw new Refusal("The summary has changed since you opened it. Run `/scene summary` again.");
    }
    if (text === summary.text) return scene;
    const { after, last, level } = summary;
    const { witnesses, mixed } = await witnessesOf(tree, summary);
    const edited = { after, text, edited: true, witnesses, mixed };
    if (level === 0) {
      await dropArcsOver(tree, scene, last);
      await tree.putChapter(scene, last, edited);
    } else {
      const message = await tree.get(last);
      const arcs = message.arcs?.map((it) => (it.after === after ? { ...edited, level } : it));
      await tree.put({ ...message, arcs });
    }
    return scene;
  });
  chapters.catchUp(sceneId, { payers: [askerId] });
}

/** Whether some of the active branch is neither summarised nor within the model's context. */
export async function outgrowsContext(
  services: Reading & Pick<ModelServices, "modelProvider">,
  scene: Scene,
): Promise<boolean> {
  const models = await services.modelProvider.modelsFor(scene.serverId, [], scene);
  const { history, summaries } = await takeSnapshot(services, models, scene);
  return (history[0]?.parent ?? ROOT) > (summaries.at(-1)?.last ?? ROOT);
}
