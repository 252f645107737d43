import type { Member } from "../story/cast.ts";
import { quoted, Refusal } from "../story/refusal.ts";
import type { Scene } from "../story/scene.ts";
import { beginExchange } from "./begin.ts";
import { assertOpen } from "./lifecycle.ts";
import type { Playhouse } from "./playhouse.ts";

async function startOrRefuse(
  { exchanges }: Playhouse,
  sceneId: string,
  prepare: (scene: Scene) => Scene | Promise<Scene>,
): Promise<void> {
  const started = await exchanges.start(sceneId, (scene) => {
    assertOpen(scene);
    if (scene.status === "paused") {
      throw new Refusal("The scene is paused. Its owner can go on with `/scene resume`.");
    }
    return prepare(scene);
  });
  if (!started) throw new Refusal("A reply is being written. Try again when it is done.");
}

/** Has one member speak now, answering whatever the players have written and nobody has. */
export function giveFloor(house: Playhouse, sceneId: string, member: Member): Promise<void> {
  if (member.muted) {
    throw new Refusal(`${quoted(member.name)} is muted. Use \`/cast unmute\` first.`);
  }
  return startOrRefuse(house, sceneId, (scene) =>
    beginExchange(house, scene, { kind: "floor", speakerId: member.id }),
  );
}

/** Takes a failed exchange up again at the speaker who failed. */
export function retry(house: Playhouse, sceneId: string, exchange: number): Promise<void> {
  return startOrRefuse(house, sceneId, (scene) => {
    if (scene.underway?.exchange !== exchange) {
      throw new Refusal("The story has moved on, so there is nothing to retry.");
    }
    return { ...scene, underway: { exchange } };
  });
}
