import { expect } from "vitest";
import { openShakyTable } from "./outages.ts";

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const BOT_POST = { method: "POST", path: /^\/channels\/\d+\/messages$/ };

/** Ways to expect pings. The simulator fails a test for any ping that was not declared. */
export function watchPings({ discord, channel, guild, wait }) {
  const nameOf = (id) => guild.members.get(id)?.name ?? id;
  const isPing = ({ content }) => /The table is (still )?waiting for you/.test(content);
  const everPosted = () => [...channel.log.values()].filter((it) => it.fromBot && !it.ephemeral);
  const requests = () => discord.requests.filter(({ body }) => body?.allowed_mentions?.users);
  return {
    pingRequests: requests,
    /** Every ping that was ever posted, deleted or not. */
    everPinged: () => everPosted().filter(isPing),
    /** The pings that the channel shows, with names for ids. */
    shownPings: () =>
      channel.messages
        .filter((it) => it.fromBot && isPing(it))
        .map(({ content }) => content.replace(/<@(\d+)>/g, (_, id) => `@${nameOf(id)}`)),

    /** Lets time pass, and expects one post, in its last second, that pings just these people. */
    async pingsAfter(seconds, ...people) {
      const before = requests().length;
      await wait(seconds - 1);
      expect(requests()).toHaveLength(before);
      discord.expectRefusal("mentions");
      await wait(1);
      const sent = requests().slice(before);
      const users = people.map(({ id }) => id);
      expect(sent.map(({ body }) => body.allowed_mentions)).toEqual([{ parse: [], users }]);
      expect(sent[0].body.flags).toBeUndefined();
    },

    /** Lets time pass in steps, so that a timer which another sets gets its turn, and expects no ping. */
    async staysQuiet(seconds = 2 * HOUR) {
      const before = requests().length;
      for (let step = 0; step < 4; step++) await wait(seconds / 4);
      expect(requests()).toHaveLength(before);
    },
  };
}

/**
 * Ana, Ben and Cy play with `rounds: everyone`, and Mirel has this moment answered their first round.
 * `notify` names those who have asked for pings.
 */
export async function openPlayByPost({ limit = DAY, notify = ["ben"], ...options } = {}) {
  const set = `stream:final wait:3 rounds:everyone time-limit:${limit / MINUTE}`;
  const table = await openShakyTable({ set, ...options });
  const people = { ana: table.ana, ben: table.ben, cy: table.join("Cy") };
  await table.settled();
  for (const name of notify) await people[name].runs("/notify");
  for (const person of Object.values(people)) person.posts("I am here.");
  await table.wait(3);
  expect(table.story().at(-1)).toBe("Mirel: Mm.");
  /** Writes a line, and lets no time pass. */
  const writes = async (person, text = "I act.") => {
    const post = person.posts(text);
    await table.settled();
    table.discord.advance(5000);
    return post;
  };
  return { ...table, ...people, ...watchPings(table), writes };
}
