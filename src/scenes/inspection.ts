import type { Store } from "../storage/store.ts";
import type { Message } from "../story/message.ts";
import type { Scene } from "../story/scene.ts";

const ownExchange = (message: Message) => ("exchange" in message ? message.exchange : undefined);

/** The exchange that wrote or answered a message. 0 if there is none, as for a greeting. */
export async function exchangeOf(store: Store, scene: Scene, id: number): Promise<number> {
  const tree = store.tree(scene.id);
  for (let message = await tree.get(id); ; ) {
    const own = ownExchange(message);
    if (own !== undefined) return own ?? 0;
    const child = message.children.at(-1);
    if (child === undefined) break;
    message = await tree.get(child);
  }
  const last = await store.exchanges.get([scene.id, scene.lastExchange]);
  return last && last.from >= id ? last.id : 0;
}

/** The exchange that the owner most likely wonders about: one underway, or the branch's last. */
export async function latestExchange(store: Store, scene: Scene): Promise<number> {
  if (scene.underway) return scene.underway.exchange;
  const last = await store.exchanges.get([scene.id, scene.lastExchange]);
  if (last?.from === scene.head && last.replies.length === 0) return last.id;
  const [answer] = await store.tree(scene.id).tail(scene.head, (it) => "exchange" in it);
  return (answer && ownExchange(answer)) ?? 0;
}
