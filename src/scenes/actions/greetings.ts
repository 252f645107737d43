import { expandAuthored } from "../../pipeline/prompt/expand.ts";
import type { Store, Transaction } from "../../storage/store.ts";
import { type CastMember, speakerOf } from "../../story/cast.ts";
import { isReply, ROOT } from "../../story/message.ts";
import { plainName } from "../../story/players.ts";
import type { Scene } from "../../story/scene.ts";
import { castOf, replyWithoutExchange } from "../cast.ts";
import { personaIn } from "../personas.ts";

/** Whom the greetings call `{{user}}`. */
interface Greeted {
  id: string;
  name: string;
}

export const greetedName = async (store: Store, scene: Scene, { id, name }: Greeted) =>
  (await personaIn(store, scene, id))?.name ?? plainName(name);

type Greeting = { member: CastMember; template: string };

const greetingsOf = (member: CastMember, templates: string[]): Greeting[] =>
  templates.filter((template) => template.trim()).map((template) => ({ member, template }));

/** The greetings of the first cast member who has any. */
const firstGreetings = (cast: CastMember[]): Greeting[] =>
  cast
    .map((member) => greetingsOf(member, [member.card.greeting, ...member.card.alternateGreetings]))
    .find((greetings) => greetings.length > 0) ?? [];

const groupGreetings = (members: CastMember[]): Greeting[] =>
  members.flatMap((member) => greetingsOf(member, member.card.groupGreetings));

/** Adds each chosen greeting that is new as a take of the opening. The take that is showing stays. */
async function addTakes(
  { store, tree, now }: Transaction,
  before: Scene,
  greeted: Greeted,
  choose: (cast: CastMember[]) => Greeting[],
): Promise<Scene> {
  const cast = await castOf(store, before);
  const user = await greetedName(store, before, greeted);
  const takes = (await tree.childrenOf(before, await tree.get(ROOT))).filter(isReply);
  const said = new Set(takes.map(({ speaker, text }) => `${speaker.id} ${text}`));

  let scene = before;
  for (const { member, template } of choose(cast)) {
    const text = expandAuthored(template, { scene, cast, user }, member);
    const key = `${member.id} ${text}`;
    if (!text || said.has(key)) continue;
    said.add(key);
    scene = await tree.add(scene, ROOT, replyWithoutExchange(speakerOf(member), text), now);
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

/** Adds group greetings as takes when a character joins, unless the story is past its opening. */
export async function greetAsGroup(
  store: Store,
  sceneId: string,
  newcomerId: string,
  greeted: Greeted,
) {
  // A second member makes the cast a group, so the first is new to it too.
  const newToTheGroup = (cast: CastMember[]) =>
    cast.filter(
      ({ id, out }) => !out && (cast.length === 2 || (cast.length > 2 && id === newcomerId)),
    );
  await store.changeScene(sceneId, async (scene, tx) => {
    const head = await tx.tree.get(scene.head);
    const atOpening = head.id === ROOT || (isReply(head) && head.parent === ROOT);
    if (!atOpening || scene.arrivals.length > 0 || scene.underway) return scene;
    return addTakes(tx, scene, greeted, (cast) => groupGreetings(newToTheGroup(cast)));
  });
}
