import { quoted, Refusal } from "../../lib/refusal.ts";
import { builtInSetup, SETUPS } from "../../servers/library/built-in-setups.ts";
import { offeredSetups, setupGone, setupOf } from "../../servers/library/setups.ts";
import type { Server } from "../../story/server.ts";
import type { Setup, SetupListing } from "../../story/setup.ts";
import { findTyped } from "../../story/typed-names.ts";
import { namedOption } from "../kit/options.ts";

type Choice = Pick<Setup, "id" | "title" | "pitch">;

const withPitch = ({ title, pitch }: Choice) => (pitch ? `${title}: ${pitch}` : title);
const suggestion = (it: Choice) => ({ id: it.id, name: withPitch(it) });

/** An id comes before any title. Of two with one title, the earlier is meant. */
const findChoice = <T extends Choice>(choices: readonly T[], typed: string) =>
  findTyped(
    choices.map((it) => ({ ...it, name: it.title })),
    typed,
    (it) => [it.title, withPitch(it)],
  );

/** A built-in set-up or one of the server's own, which is meant if both have the title. */
export const anySetup = (description: string) =>
  namedOption<Setup>(
    description,
    async ({ server }) => [...SETUPS, ...offeredSetups(server)].map(suggestion),
    async ({ store, server }, typed) => {
      const choice =
        builtInSetup(typed.trim().toLowerCase()) ??
        findChoice<Choice>([...offeredSetups(server), ...SETUPS], typed);
      if (!choice) throw new Refusal(`There is no set-up ${quoted(typed)}. Pick a suggestion.`);
      const setup = await setupOf(store, { serverId: server.id, setup: choice.id });
      if (!setup) throw setupGone();
      return setup;
    },
  );

function findImported(server: Server, typed: string): SetupListing {
  const listing = findChoice(offeredSetups(server), typed);
  if (listing) return listing;
  throw new Refusal(
    findChoice(SETUPS, typed)
      ? "That set-up is built in, and cannot be deleted."
      : `This server has no set-up ${quoted(typed)}. See \`/setup list\`.`,
  );
}

export const importedSetup = (description: string) =>
  namedOption(
    description,
    async ({ server }) => offeredSetups(server).map(suggestion),
    ({ server }, typed) => findImported(server, typed),
  );
