import type { Store } from "../../storage/store.ts";
import type { Exchange } from "../../story/exchange.ts";
import type { Message } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import type { StateChange } from "../../story/state/state.ts";
import { appliedChanges, carriedToRounds } from "../state.ts";

const ownExchange = (message: Message) => ("exchange" in message ? message.exchange : undefined);

/** The exchange that wrote or answered a message. 0 if there is none, as for a greeting. */
export async function exchangeOf(store: Store, scene: Scene, id: number): Promise<number> {
  for await (const message of store.tree(scene.id).onward(scene, id)) {
    const own = ownExchange(message);
    if (own !== undefined) return own ?? 0;
  }
  const last = await store.exchanges.get([scene.id, scene.lastExchange]);
  return last && last.from >= id ? last.id : 0;
}

/** The exchange that the owner most likely wonders about: one underway, or the branch's last. */
export async function latestExchange(store: Store, scene: Scene): Promise<number> {
  if (scene.underway) return scene.underway.exchange;
  const last = await store.exchanges.get([scene.id, scene.lastExchange]);
  if (last?.from === scene.head && last.replies.length === 0) return last.id;
  const [answer] = await store.tree(scene.id).branchBackTo(scene.head, (it) => "exchange" in it);
  return (answer && ownExchange(answer)) ?? 0;
}

/** An exchange's changes to state. Where the owner has edited a reply, they are the edited take's. */
export async function changesOf(
  store: Store,
  scene: Scene,
  exchange: Exchange,
): Promise<StateChange[]> {
  const tree = store.tree(scene.id);
  const onBranch: Message[] = [];
  if (await tree.find(exchange.from)) {
    for await (const message of tree.onward(scene, exchange.from)) {
      if (message.id === exchange.from) continue;
      if (ownExchange(message) !== exchange.id) break;
      onBranch.push(message);
    }
  }
  const replies =
    onBranch.length > 0 ? onBranch : await Promise.all(exchange.replies.map((id) => tree.find(id)));
  const own = await Promise.all(
    replies.map((reply, i) => (reply ? appliedChanges(tree, reply, i < replies.length - 1) : [])),
  );
  return [...(await carriedToRounds(tree, exchange.from)), ...own.flat()];
}
