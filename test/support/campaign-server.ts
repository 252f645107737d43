import { jsonFile, worldInfo } from "./lore.ts";
import { openTable } from "./table.ts";

/**
 * A server where @everyone reads, as on a new one. Gia has the GM role and the Party role, and
 * owns the campaign Vale, which has no scene yet. Ana is a manager, and Ben a plain member.
 */
export async function openVale() {
  const table = await openTable();
  const { guild, ana, join, model, settled, discord } = table;
  guild.setPermissions(guild.everyone, ["ViewChannel", "ReadMessageHistory"]);
  const [gm, party] = [guild.addRole("GM"), guild.addRole("Party")];
  const gia = join("Gia", { roles: [gm, party] });
  model.otherwise(({ tool }) => (tool ? {} : "Hm."));
  await settled();
  await ana.runs("/server gm-role", { role: gm });
  await ana.runs("/server set agent:false");
  await gia.runs("/campaign start name:Vale");

  async function runIn(channel, person, line, options) {
    await settled();
    const answer = await person.run(channel, line, options);
    await settled();
    discord.advance(5000);
    return answer;
  }

  /** A channel for these roles or members alone, and for the bot. */
  function privateChannel(name, ...readers) {
    const channel = guild.addChannel(name);
    channel.allowBot("ViewChannel");
    channel.deny(guild.everyone, "ViewChannel");
    for (const reader of readers) channel.allow(reader, "ViewChannel");
    return channel;
  }

  /** Gia starts a scene, named after its channel. */
  async function startIn(channel, options = { campaign: "Vale" }) {
    await runIn(channel, gia, "/scene start premise:Rain.", { title: channel.name, ...options });
    return channel;
  }

  /** Attaches a book, named after the channel, whose one entry is always in the prompt. */
  async function attachLoreIn(channel) {
    const book = `Book of ${channel.name}`;
    const entries = [{ constant: true, content: `Lore of ${channel.name}.` }];
    await gia.runs("/lore import", { file: jsonFile(worldInfo(entries, { name: book })) });
    await runIn(channel, gia, "/lore attach", { book });
  }

  /** Plays a round, and resolves with the channels whose lore the Writer was given. */
  async function loreIn(channel) {
    await settled();
    const before = model.writerRequests.length;
    gia.say(channel, "Onward.");
    await table.wait(5);
    const { text } = model.writerRequests[before];
    return Array.from(text.matchAll(/Lore of ([\w ]+)\./g), ([, name]) => name).sort();
  }

  const endIn = async (channel) =>
    gia.presses((await runIn(channel, gia, "/scene end")).message, "End the scene");

  return { ...table, gia, gm, party, runIn, privateChannel, startIn, attachLoreIn, loreIn, endIn };
}
