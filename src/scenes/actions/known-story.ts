import { asKnownBy, isMissedBy } from "../../pipeline/witnessed.ts";
import type { Store } from "../../storage/store.ts";
import type { CastMember } from "../../story/cast.ts";
import { knowsOnlyWitnessed } from "../../story/cast.ts";
import type { WrittenSummary } from "../../story/chapters/record.ts";
import { hasWords, type Message } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { wasWitnessedBy } from "../../story/witnesses.ts";
import { castOf } from "../cast.ts";
import { snapshotWithOpenRound } from "../exchange/warm-scene.ts";
import type { ModelServices } from "../ports.ts";

/** One piece of the story in a character's prompt, or one that is kept out of it. */
export type KnownPiece =
  | { kind: "summary"; summary: WrittenSummary }
  | { kind: "message"; message: Message }
  | { kind: "missed summary" }
  | { kind: "missed message"; at: number };

/** The cast whose Writers may be given less than the whole scene. */
export async function castWithOwnView(store: Store, scene: Scene): Promise<CastMember[]> {
  if (scene.settings.knowledge !== "witnessed") return [];
  return (await castOf(store, scene)).filter((it) => knowsOnlyWitnessed(scene.settings, it));
}

/** The story that a character's Writer would be given if the round closed now, oldest first. */
export async function storyKnownBy(
  services: Omit<ModelServices, "forgetter">,
  scene: Scene,
  member: CastMember,
): Promise<KnownPiece[]> {
  const models = await services.modelProvider.modelsFor(scene.serverId, [], scene);
  const whole = await snapshotWithOpenRound(services, scene, models);
  const { summaries, history, knownBy } = asKnownBy(whole, member);
  return [
    ...[...(whole.summariesLeftOut ?? []), ...whole.summaries].flatMap((summary): KnownPiece[] => {
      if (summaries.includes(summary)) return [{ kind: "summary", summary }];
      return knownBy && !wasWitnessedBy(member.id, summary) ? [{ kind: "missed summary" }] : [];
    }),
    ...history.flatMap((message, index): KnownPiece[] => {
      const original = whole.history[index] ?? message;
      if (knownBy && isMissedBy(member, original))
        return [{ kind: "missed message", at: original.at }];
      return hasWords(message) ? [{ kind: "message", message }] : [];
    }),
  ];
}
