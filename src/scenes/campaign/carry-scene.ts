import type { Store } from "../../storage/store.ts";
import type { Tree } from "../../storage/tree.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { spanOf } from "../../story/fragments/types/state.ts";
import { sameName } from "../../story/lookup.ts";
import { isRound, type Message, ROOT, type Round } from "../../story/message.ts";
import { type PartyEntry, SEARCH_LIMIT } from "../../story/party.ts";
import type { Scene } from "../../story/scene.ts";
import type { Players, StateHolder } from "../../story/state/holders.ts";
import { fragmentsIn } from "../fragments.ts";
import { partyListOf } from "../party.ts";
import { isStarted } from "../starting-values.ts";

function whenFirstAsked<T>(read: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= read();
    return result;
  };
}

async function carryRecordAt(tree: Tree, leaf: number) {
  const { carriedAt } = await tree.get(leaf);
  const round = carriedAt === undefined ? undefined : await tree.get(carriedAt);
  return round && isRound(round) ? round.carryRecord : undefined;
}

/** Whether a character wrote in a round. Without a character, whether anyone did. */
export const isRoundOf =
  (character: StateHolder | undefined) =>
  (it: Message): it is Round =>
    isRound(it) && it.lines.some(({ name }) => !character || sameName(name, character.name));

/** A scene as carrying reads it. Its messages and cards are read only once they are needed. */
export class CarryScene implements Players {
  readonly scene: Scene;
  readonly party: readonly PartyEntry[];
  readonly #tree: Tree;
  readonly #recent;
  /** The state fragments that are on and span the campaign. */
  readonly fragments;
  readonly state;
  readonly record;

  static async of(store: Store, scene: Scene): Promise<CarryScene> {
    const party = scene.party ?? (await partyListOf(store.tree(scene.id), scene));
    return new CarryScene(store, scene, party);
  }

  constructor(store: Store, scene: Scene, party: readonly PartyEntry[]) {
    const tree = store.tree(scene.id);
    this.scene = scene;
    this.party = party;
    this.#tree = tree;
    this.#recent = whenFirstAsked(() =>
      tree.branchBackTo(scene.head, (_, count) => count === SEARCH_LIMIT),
    );
    this.fragments = whenFirstAsked(async () =>
      ofType((await fragmentsIn(store, scene)).defined, "state").filter(
        (it) => it.enabled && spanOf(it) === "campaign",
      ),
    );
    this.state = whenFirstAsked(() => tree.stateAt(scene.head));
    this.record = whenFirstAsked(() => carryRecordAt(tree, scene.head));
  }

  get players() {
    return this.scene.players;
  }

  async hasStarted(slotId: string): Promise<boolean> {
    return isStarted(this.#tree, this.scene, await this.state(), slotId);
  }

  /** The rounds that the party's list notes for a character, or for anyone. One may have been undone. */
  listedRounds(character?: StateHolder): number[] {
    const entries = character?.entries ?? this.party;
    return entries.flatMap(({ rounds }) => (rounds ? [rounds.first, rounds.latest] : []));
  }

  /**
   * The latest round before the message `before` that a character, or anyone, wrote in. Only the end
   * of the branch is searched. For whoever has not written there, the party's list is believed.
   */
  async latestRound(character?: StateHolder, before = Infinity): Promise<Message | undefined> {
    const recent = await this.#recent();
    const found = recent.filter(({ id }) => id < before).findLast(isRoundOf(character));
    if (found) return found;
    const earlier = this.listedRounds(character).filter((id) => id < (recent[0]?.id ?? ROOT));
    return earlier.length > 0 ? this.#tree.find(Math.max(...earlier)) : undefined;
  }

  /** The rounds at the end of the branch, which nothing has answered. */
  async unansweredRounds(): Promise<Round[]> {
    const recent = await this.#recent();
    return recent.slice(recent.findLastIndex((it) => !isRound(it)) + 1).filter(isRound);
  }
}
