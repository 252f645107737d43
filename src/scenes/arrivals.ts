import type { Store } from "../storage/store.ts";
import { namesOf } from "../story/cast.ts";
import type { Line } from "../story/message.ts";
import { isOutOfCharacter } from "../story/out-of-character.ts";
import { distinctName } from "../story/players.ts";
import type { Scene } from "../story/scene.ts";
import { castOf } from "./cast.ts";
import { sceneIn } from "./lifecycle.ts";
import { personaOf } from "./personas.ts";
import type { Playhouse } from "./playhouse.ts";
import { activeLines } from "./rounds.ts";

/** Something a person wrote in a channel. */
export interface Arrival {
  channelId: string;
  postId: string;
  authorId: string;
  displayName: string;
  text: string;
  at: number;
  replyToPostId: string | undefined;
}

async function lineOf(store: Store, scene: Scene, arrival: Arrival): Promise<Line> {
  const { postId, authorId, text, at, replyToPostId } = arrival;
  const [persona, cast, lines] = await Promise.all([
    personaOf(store, scene, authorId),
    castOf(store, scene),
    activeLines(scene, store.tree(scene.id)),
  ]);
  const others = lines.filter((line) => line.authorId !== authorId).map(({ name }) => name);
  const taken = [...cast.flatMap(namesOf), ...others];
  const name = distinctName(persona?.name ?? arrival.displayName, taken);
  return { postId, authorId, name, text, at, replyToPostId };
}

/** Stores a player's message in the open round, once, if it is story. */
export async function receive({ store, rounds }: Playhouse, arrival: Arrival): Promise<void> {
  const found = await sceneIn(store, arrival.channelId);
  if (!found) return;
  rounds.stoppedTyping(found.id, arrival.authorId);

  if (arrival.text.trim() && !isOutOfCharacter(arrival.text)) {
    await store.changeScene(found.id, async (scene) => {
      const seen =
        scene.arrivals.some(({ postId }) => postId === arrival.postId) ||
        (await store.posts.get(arrival.postId));
      if (seen || scene.status !== "playing") return scene;
      return { ...scene, arrivals: [...scene.arrivals, await lineOf(store, scene, arrival)] };
    });
  }
  await rounds.review(found.id);
}

export async function noticeTyping(
  { store, rounds }: Playhouse,
  typing: Pick<Arrival, "channelId" | "authorId" | "at">,
): Promise<void> {
  const scene = await sceneIn(store, typing.channelId);
  if (scene) rounds.startedTyping(scene.id, typing.authorId, typing.at);
}
