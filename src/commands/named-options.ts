import { BUILT_IN_NARRATOR } from "../content/narrator.ts";
import { SETUPS, setupCard, setupOf } from "../content/setups/index.ts";
import type { Setup } from "../content/setups/setup.ts";
import { Refusal } from "../lib/refusal.ts";
import { oneLine } from "../lib/text.ts";
import { castOf, findMember } from "../scenes/cast.ts";
import { messageById, messageOfPost, recentReplies } from "../scenes/lookups.ts";
import { type Character, findCharacter } from "../servers/library/characters.ts";
import { NARRATOR } from "../story/cast.ts";
import { findNamed } from "../story/lookup.ts";
import { findTyped, type Named } from "../story/typed-names.ts";
import { type Context, sceneOf } from "./kit/call.ts";
import { namedOption } from "./kit/options.ts";

export const libraryCharacter = (description: string) =>
  namedOption(description, async ({ server }) => server.characters, findCharacter);

const named = ({ id, card }: Character): Named => ({ id, name: card.name });

const readyMadeCast = (setups: readonly (Setup | undefined)[]) =>
  setups.flatMap((setup) => setup?.cast ?? []).map(named);

/** A character among `all`, which may be the library's or a set-up's. */
const characterOption = (description: string, all: (context: Context) => Named[]) =>
  namedOption<Character>(
    description,
    async (context) => all(context),
    (context, typed) => {
      const id = findTyped(all(context), typed)?.id ?? typed;
      const card = setupCard(id);
      return card ? { id, card } : findCharacter(context, id);
    },
  );

/** A character of the library, of the scene's set-up, or the Narrator, if no other has that name. */
export const joiningCharacter = (description: string) =>
  characterOption(description, (context) => {
    const all = [...readyMadeCast([setupOf(sceneOf(context))]), ...context.server.characters];
    return findNamed(all, NARRATOR.name) ? all : [...all, named(BUILT_IN_NARRATOR)];
  });

/** A character of the library or of any set-up. Of two namesakes, the one on stage here is meant. */
export const anyCharacter = (description: string) =>
  characterOption(description, ({ server, scene }) => {
    const onStage = ({ id }: { id: string }) =>
      Number(scene?.cast.some(({ characterId }) => characterId === id) ?? false);
    const all = [...server.characters, named(BUILT_IN_NARRATOR), ...readyMadeCast(SETUPS)];
    const likeliestFirst = all.sort((a, b) => onStage(b) - onStage(a));
    return likeliestFirst.filter(
      (it) => findNamed(likeliestFirst, it.name) === it || !setupCard(it.id),
    );
  });

export const castMember = (description: string) =>
  namedOption(
    description,
    (context) => castOf(context.store, sceneOf(context)),
    (context, typed) => findMember(context.store, sceneOf(context), typed),
  );

/** How far back the list of replies to choose from goes. A link reaches any. */
const RECENT_MESSAGES = 200;

/** A message of this scene: picked from the latest replies, or given by its post's link or id. */
export const storyMessage = (description: string) =>
  namedOption(
    description,
    async (context) => {
      const replies = await recentReplies(context.store, sceneOf(context), RECENT_MESSAGES);
      return replies.map((reply) => ({
        id: `#${reply.id}`,
        name: `${reply.speaker.name}: ${oneLine(reply.text)}`,
      }));
    },
    async (context, typed) => {
      const { store } = context;
      const scene = sceneOf(context);
      const [, picked, postId = ""] = /^#(\d{1,9})$|(\d{15,20})\/?$/.exec(typed.trim()) ?? [];
      const found = picked
        ? { sceneId: scene.id, message: await messageById(store, scene, Number(picked)) }
        : await messageOfPost(store, postId);
      if (found?.sceneId !== scene.id || !found.message || found.message.id > scene.lastMessage) {
        throw new Refusal(
          "That is no message of this scene. Pick one from the list, or paste its link.",
        );
      }
      return found.message;
    },
  );
