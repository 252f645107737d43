import { unlessUnreadable } from "../../storage/records.ts";
import { mayRead, passageDigest, storyPassagesOf } from "../../story/memory/passages.ts";
import type { PlacedPin } from "../../story/memory/pin-matches.ts";
import { knowsPin } from "../../story/memory/pins.ts";
import type { PassageReference, VisitsReference } from "../../story/memory/record.ts";
import type { PlacedPassage, Visits } from "../../story/memory/search.ts";
import { isOwner } from "../../story/roster.ts";
import type { Scene } from "../../story/scene.ts";
import { asOtherScene, type SceneViewer, scenesShownTo } from "./other-scenes.ts";
import { pinsInForce } from "./pins.ts";

/**
 * Reads what a scene's records say was recalled, for one of its owners. Of another scene it gives only
 * what that member could find there today with a search.
 */
export class RecallReferences {
  readonly #viewer: SceneViewer;
  #shown: Promise<Scene[]> | undefined;
  /** By a scene and a leaf that was read there: the last message of that branch that is still active. */
  readonly #forks = new Map<string, Promise<{ fork: number } | undefined>>();

  constructor(viewer: SceneViewer) {
    this.#viewer = viewer;
  }

  /** The passage that the Writer was given, unless it has since been changed or removed. */
  async passage(reference: PassageReference): Promise<PlacedPassage | undefined> {
    const { store, scene, actor } = this.#viewer;
    const { message: id, digest, from } = reference;
    const other = from && (await this.#other(from.sceneId));
    if (from && !(other && (await this.#isActive(other, from.leaf, id)))) return undefined;
    const message = await store.messages.get([(other ?? scene).id, id]).catch(unlessUnreadable);
    if (!message) return undefined;
    const place = { message: id, depth: message.depth, from: other && asOtherScene(other) };
    const reader = !other || isOwner(other, actor.id) ? "writer" : "table";
    return storyPassagesOf(message)
      .map((it, passage) => ({ ...it, ...place, passage }))
      .find((it) => mayRead(reader, it) && passageDigest(it) === digest);
  }

  /** Those of the passages that can still be shown. */
  async passages(references: readonly PassageReference[]): Promise<PlacedPassage[]> {
    return (await Promise.all(references.map((it) => this.passage(it)))).flatMap((it) => it ?? []);
  }

  async visits({ scenes, ending }: VisitsReference): Promise<Visits> {
    return {
      scenes: await Promise.all(scenes.map((it) => this.passages(it))),
      ending: await this.passages(ending),
    };
  }

  /** A typed pin that a prompt had, unless its words have since been removed. */
  async typedPin(id: number, sceneId?: string): Promise<PlacedPin | undefined> {
    const { store, scene, actor } = this.#viewer;
    if (!sceneId) {
      const all = await store.pins.get(scene.id).catch(unlessUnreadable);
      const pin = all?.pins.find((it) => it.id === id);
      return pin?.kind === "typed" && pin.text ? { pin } : undefined;
    }
    const other = await this.#other(sceneId);
    const pin = other && (await pinsInForce(store, other)).typedPins.find((it) => it.id === id);
    const mayBeShown = pin && (isOwner(other, actor.id) || knowsPin(undefined, pin));
    return mayBeShown ? { pin, from: asOtherScene(other) } : undefined;
  }

  async #other(sceneId: string): Promise<Scene | undefined> {
    this.#shown ??= scenesShownTo(this.#viewer);
    return (await this.#shown).find(({ id }) => id === sceneId);
  }

  /** It walks only what has been played or undone since `leaf` was the head. */
  async #isActive({ id, head }: Scene, leaf: number, message: number): Promise<boolean> {
    const key = `${id} ${leaf}`;
    const parting =
      this.#forks.get(key) ??
      this.#viewer.store.tree(id).between(leaf, head).catch(unlessUnreadable);
    this.#forks.set(key, parting);
    return message <= ((await parting)?.fork ?? -1);
  }
}
