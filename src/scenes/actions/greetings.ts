import { digest } from "../../lib/digest.ts";
import { expandAuthored } from "../../pipeline/prompt/expand.ts";
import { personaOf } from "../../servers/library/personas.ts";
import type { Store, Transaction } from "../../storage/store.ts";
import { type CastMember, speakerOf } from "../../story/cast.ts";
import { NO_COOLDOWNS } from "../../story/fragments/cooldowns.ts";
import { isReply, ROOT } from "../../story/message.ts";
import { plainName } from "../../story/players.ts";
import type { Scene } from "../../story/scene.ts";
import { castOf } from "../cast.ts";

/** Whom the greetings call `{{user}}`. */
interface Greeted {
  id: string;
  name: string;
}

type Greeting = { member: CastMember; template: string };

const from = (member: CastMember, templates: string[]): Greeting[] =>
  templates.filter((template) => template.trim()).map((template) => ({ member, template }));

/** Those of the first member who has any. */
const firstGreetings = (cast: CastMember[]): Greeting[] =>
  cast
    .map((member) => from(member, [member.card.greeting, ...member.card.alternateGreetings]))
    .find((greetings) => greetings.length > 0) ?? [];

const groupGreetings = (members: CastMember[]): Greeting[] =>
  members.flatMap((member) => from(member, member.card.groupGreetings));

/** Adds takes of the opening that it does not have yet. The one that is showing stays. */
async function addTakes(
  { store, tree, now }: Transaction,
  before: Scene,
  greeted: Greeted,
  choose: (cast: CastMember[]) => Greeting[],
): Promise<Scene> {
  const cast = await castOf(store, before);
  const user = (await personaOf(store, before, greeted.id))?.name ?? plainName(greeted.name);
  const takes = (await tree.childrenOf(before, await tree.get(ROOT))).filter(isReply);
  const said = new Set(takes.map(({ speaker, text }) => digest([speaker.id, text])));

  let scene = before;
  for (const { member, template } of choose(cast)) {
    const text = expandAuthored(template, { scene, cast, user }, member);
    const mark = digest([member.id, text]);
    if (!text || said.has(mark)) continue;
    said.add(mark);
    const take = {
      speaker: speakerOf(member),
      text,
      exchange: null,
      turn: 0,
      cooldowns: NO_COOLDOWNS,
    };
    scene = await tree.add(scene, ROOT, { kind: "reply", ...take }, now);
  }
  if (scene === before) return scene;
  return tree.moveHead(scene, before.head === ROOT ? before.lastMessage + 1 : before.head);
}

/** Gives a new scene its opening: every greeting is a take of it, and the first is showing. */
export function withGreetings(tx: Transaction, scene: Scene, greeted: Greeted): Promise<Scene> {
  return addTakes(tx, scene, greeted, (cast) => [
    ...firstGreetings(cast),
    ...groupGreetings(cast.length > 1 ? cast : []),
  ]);
}

/** Someone has joined. If the story has not gone past its opening, group greetings join that. */
export async function greetAsGroup(
  store: Store,
  sceneId: string,
  newcomerId: string,
  greeted: Greeted,
) {
  const newToTheGroup = (cast: CastMember[]) =>
    cast.filter(({ id }) => cast.length === 2 || (cast.length > 2 && id === newcomerId));
  await store.changeScene(sceneId, async (scene, tx) => {
    const head = await tx.tree.get(scene.head);
    const atOpening = head.id === ROOT || (isReply(head) && head.parent === ROOT);
    if (!atOpening || scene.arrivals.length > 0 || scene.underway) return scene;
    return addTakes(tx, scene, greeted, (cast) => groupGreetings(newToTheGroup(cast)));
  });
}
