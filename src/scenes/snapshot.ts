import { tokensIn } from "../pipeline/prompt/budget.ts";
import { passagesOf } from "../pipeline/prompt/history.ts";
import type { Snapshot } from "../pipeline/snapshot.ts";
import type { Tree } from "../storage/tree.ts";
import type { Message } from "../story/message.ts";
import { authorsOf, type Player, recentLines } from "../story/players.ts";
import type { Scene } from "../story/scene.ts";
import { castOf } from "./cast.ts";
import { personaOf } from "./personas.ts";
import type { Backstage } from "./ports.ts";
import { serverOf } from "./servers.ts";

/** The branch that ends at `leaf`, from its horizon, and never much more than a context holds. */
async function historyOf(tree: Tree, leaf: number, context: number): Promise<Message[]> {
  const { horizon } = await tree.get(leaf);
  let tokens = 0;
  return tree.tail(leaf, (message) => {
    tokens += tokensIn(passagesOf([message]));
    return (message.parent ?? -1) < horizon || tokens > context;
  });
}

export async function takeSnapshot(
  { store, models }: Backstage,
  scene: Scene,
  leaf: number,
): Promise<Snapshot> {
  const [server, cast, history] = await Promise.all([
    serverOf(store, scene.serverId),
    castOf(store, scene),
    historyOf(store.tree(scene.id), leaf, models.context),
  ]);
  const players = await Promise.all(
    authorsOf(recentLines(history)).map(async ({ id, name }): Promise<Player> => {
      const persona = await personaOf(store, scene, id);
      // The description belongs to a persona, which they may have changed since they last wrote.
      const current = persona && name.startsWith(persona.name);
      return { id, name, description: current ? persona.description : "" };
    }),
  );
  return { scene, server: server.settings, cast, players, history };
}
