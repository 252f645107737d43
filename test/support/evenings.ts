import { MessageType } from "discord.js";
import { expect } from "vitest";
import { watchPings } from "./pings.ts";
import { proxy, TUPPERBOX } from "./proxies.ts";
import { allPages } from "./state.ts";
import { openTable } from "./table.ts";

/** The lines that Troupe posts while the table waits, and deletes afterwards. */
const STATUS = /^-# (Waiting for |Initiative: |(@\w+ )+The table is (still )?waiting)/;

/**
 * A server with Avrae and Tupperbox on it, and no scene yet. Ana manages it, and Ben, Cy and Dee are
 * her players. Cy's Discord is in French. A request for prose that was not scripted fails the test.
 */
export async function openGroup() {
  const table = await openTable();
  const { ana, ben, guild, channel, discord, draws, model, join, settled, wait } = table;
  const [cy, dee] = [join("Cy"), join("Dee")];
  const avrae = guild.inviteBot("Avrae", discord.newId());
  cy.locale = "fr";
  channel.allowBot("PinMessages");
  await settled();

  /** Text as Discord shows it: a mention as a name, and a link to the pinned board as its label. */
  const readable = (text) =>
    text
      .replace(/<@(\d+)>/g, (_, id) => `@${guild.members.get(id).name}`)
      .replace(/<t:\d+:\w>/g, "(time)")
      .replace(new RegExp(`\\[Board\\]\\(<\\S+/${channel.pins[0]?.id}>\\)`), "Board");
  const everPosted = () => [...channel.log.values()];
  const transcript = [];

  return {
    ...table,
    ...watchPings(table),
    ...{ cy, dee, avrae, readable },

    /** Dee writes through Tupperbox, which adds her tag to the name. */
    moth: { posts: (text) => proxy(channel, TUPPERBOX, dee, "Moth 🦋", text) },

    /** Runs a command, or one from a post's Apps menu, and gives the answer that nobody else got. */
    async privately(person, line, { on, ...options } = {}) {
      const others = [ana, ben, cy, dee].filter((it) => it !== person);
      const inboxes = () => others.map(({ inbox }) => inbox.map(({ text }) => text));
      const before = inboxes();
      const answer = await (on ? person.runsOn(on, line) : person.runs(line, options));
      expect([answer.ephemeral, inboxes()], line).toEqual([true, before]);
      return readable(answer.text);
    },

    /** What the next dice of this many sides will show. */
    diceShow: (sides, ...faces) => draws.push(...faces.map((face) => (face - 0.5) / sides)),

    /**
     * Has the cast answer once `after` has happened, by default a quiet moment. `replies` is what each
     * speaker's model writes, and `changes` what the Agent records. Gives each request by its speaker or tool.
     */
    async castAnswers(replies, { changes = {}, after = () => wait(5) } = {}) {
      const speakers = Object.keys(replies);
      const plan = { speaking_plan: speakers.map((speaker) => ({ speaker, cue: "" })) };
      const from = model.requests.length;
      for (const text of Object.values(replies)) model.writes(text);
      model.otherwise(({ tool }) => ({ direct_scene: plan, update_state: changes })[tool]);
      await after();
      model.otherwise(() => undefined);
      discord.advance(5000);
      const asked = model.requests.slice(from).map((it) => [it.tool ?? speakers.shift(), it]);
      expect(speakers, "speakers who were never asked").toEqual([]);
      return Object.fromEntries(asked);
    },

    /** The lines on whom the table waits for, pings too, as they stand. */
    status: () =>
      channel.messages.map(({ content }) => readable(content)).filter((it) => STATUS.test(it)),
    pinned: () => channel.pins.map(({ content }) => content),

    /** Who has been shown these words so far: "everyone" for a post in the channel, even a deleted one. */
    whoHasSeen(words) {
      const readers = everPosted()
        .filter(({ revisions, text }) => words.test([...revisions, text].join("\n")))
        .map(({ ephemeral, origin }) => (ephemeral ? origin.interaction.person.name : "everyone"));
      return [...new Set(readers)].sort();
    },

    /** The requests so far that hold these words. */
    requestsWith: (words) => model.requests.filter(({ body }) => words.test(JSON.stringify(body))),

    /** Every page that `/help` offers someone, as one text. */
    async allHelp(person) {
      const { message } = await person.runs("/help");
      const pages = [message.text];
      for (const { label } of message.selects[0].options) {
        await person.picks(message, "Guides and all your commands", label);
        pages.push(await allPages(person, { message }));
      }
      return pages.join("\n");
    },

    /** The channel is the earlier evenings and these posts, and Troupe has taken down only status lines. */
    expectEvening(...posts) {
      transcript.push(...posts);
      const shown = ({ name, text, pinned }) => (pinned ? "📌" : `${name}: ${readable(text)}`);
      expect(channel.messages.map(shown)).toEqual(transcript);
      const takenDown = everPosted()
        .filter((it) => it.ours && it.deleted && !it.ephemeral)
        .filter(({ type }) => type !== MessageType.ChannelPinnedMessage)
        .flatMap(({ revisions }) => revisions.map(readable));
      expect(takenDown.filter((it) => !STATUS.test(it))).toEqual([]);
    },
  };
}
