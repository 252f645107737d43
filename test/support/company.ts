import { expect } from "vitest";
import { openCourt } from "./decisions.ts";
import { allPages } from "./state.ts";

export const EACH = { scope: "player" };
export const SHOWN = { visibility: "table" };

/** A decision or state fragment with more keys. */
export const withKeys = (fragment, ...keys) => Object.assign({ ...fragment }, ...keys);

/** A court with three players, of whom Ana owns the scene. */
export async function openCompany(fragments, options) {
  const court = await openCourt(fragments, options);
  const { ana, ben, channel, discord, model, settled, wait } = court;
  const people = { ana, ben, cy: court.join("Cy") };
  return {
    ...court,
    ...people,
    /** Plays one round, such as `{ ana: "Hello.", ben: "Hi." }`. */
    async round(lines) {
      for (const [who, text] of Object.entries(lines)) people[who].posts(text);
      await wait(5);
      discord.advance(5000);
    },
    /** Closes a round of Ben's without waiting for its answer. */
    async opens(text) {
      ben.posts(text);
      await settled();
      await court.tick(5);
    },
    records: (changes) => model.calls("update_state", changes),
    told: () => model.writerRequests.at(-1).last,
    reads: async (person, line) => allPages(person, await person.runs(line)),
    /** The bot's own remarks that stand in the channel. */
    signs: () => channel.messages.filter(({ fromBot }) => fromBot).map(({ text }) => text),
    /** All that the channel has shown, even for a moment. */
    everShown: () =>
      [...channel.log.values()]
        .filter(({ ephemeral }) => !ephemeral)
        .flatMap(({ name, revisions, text }) => [name, ...revisions, text])
        .join("\n"),
  };
}

/** Every request has the first one's system text and tools, and the history of the one before. */
export function expectOnePrefix(requests) {
  expect(requests.length).toBeGreaterThan(1);
  for (const [index, { body }] of requests.slice(1).entries()) {
    const earlier = requests[index].body;
    const prefix = earlier.messages.slice(0, -1);
    expect(JSON.stringify(body.messages.slice(0, prefix.length))).toBe(JSON.stringify(prefix));
    expect(JSON.stringify(body.tools)).toBe(JSON.stringify(earlier.tools));
  }
}
