import { Refusal } from "../../lib/refusal.ts";
import type { Speaker } from "../../story/message.ts";
import { replyWithoutExchange } from "../cast.ts";
import type { Exchanges } from "../exchange/exchanges.ts";

/** Adds a reply in the owner's words. It is no exchange: no cooldown counts it, and no state changes. */
export function narrate(exchanges: Exchanges, sceneId: string, speaker: Speaker, text: string) {
  return exchanges.changeWhenIdle(sceneId, async (scene, { tree, now }) => {
    if (!text) throw new Refusal("Text: there is nothing to post. Give some words.");
    const last = await tree.lastReply(scene.head);
    const reply = { ...replyWithoutExchange(speaker, text, last?.cooldowns), narrated: true };
    return tree.add({ ...scene, underway: null }, scene.head, reply, now);
  });
}
