import { expect } from "vitest";
import { EACH, SHOWN } from "./company.ts";
import { allPages, list, value } from "./state.ts";
import { openTable } from "./table.ts";

export const PACK = list("pack", { ...EACH, ...SHOWN });
export const WOUNDS = value("wounds", { ...EACH, ...SHOWN });

export const gains = (player, ...things) => ({ pack: [{ player, value: things }] });
export const hurts = (player, wound) => ({ wounds: [{ player, value: wound }] });
export const drops = (...things) => ({ retire: things });

/** A server whose scenes Ana starts with `place`. The Agent changes nothing unless it is scripted. */
export async function openCampaign({ fragments = [PACK, WOUNDS], ...options } = {}) {
  const table = await openTable({ cast: ["Mirel"], fragments, ...options });
  const { guild, ana, ben, model, discord, settled, wait } = table;
  const cy = table.join("Cy");
  model.otherwise(({ tool }) => (tool ? {} : "Mm."));
  let started = false;

  async function place(name, { secret = false, alone = false, start = "character:Mirel" } = {}) {
    const channel = guild.addChannel(name);
    if (secret) channel.deny(guild.everyone, "ViewChannel");
    for (const who of secret ? [guild.bot, ana, ben] : [guild.everyone]) {
      channel.allow(who, "ViewChannel", "ReadMessageHistory");
    }
    await settled();
    const runs = async (line, person = ana, extra = undefined) => {
      const answer = await person.run(channel, line, extra);
      await settled();
      discord.advance(5000);
      return answer;
    };
    const here = {
      channel,
      runs,
      /** Someone writes, and time passes until the channel shows that their exchange has begun. */
      async begins(person) {
        const [post, typed] = [person.say(channel, "Onward."), channel.typingCount];
        const hasBegun = async () => {
          await table.tick(1);
          return channel.typingCount > typed || channel.messages.at(-1).id !== post.id;
        };
        await expect.poll(hasBegun, { interval: 10, timeout: 30_000 }).toBe(true);
      },
      /** Plays one exchange, after which the Agent records `changes`. */
      async plays(person, ...changes) {
        if (changes.length > 0) model.calls("update_state", Object.assign({}, ...changes));
        if (typeof person === "function") person(channel);
        else for (const one of [person].flat()) one.say(channel, "Onward.");
        await wait(5);
        discord.advance(5000);
      },
      reads: async (line, person = ana) => allPages(person, await runs(line, person)),
      /** The State tab's entries under one label. */
      async holds(label) {
        const text = await here.reads("/state show");
        const section = text.split(/^(?=\*\*)/m).find((it) => it.startsWith(`**${label}**`));
        expect(section, text).toBeDefined();
        return [...section.matchAll(/^(?:\d+\. )?(.+)\n-# /gm)].map(([, entry]) => entry);
      },
      async joins() {
        await runs(started ? "/campaign join campaign:Saga" : "/campaign start name:Saga");
        started = true;
      },
    };
    await runs(`/scene start title:${name} ${start}`);
    await runs("/scene set stream:final");
    if (!alone) await here.joins();
    return here;
  }
  return { ...table, cy, place, told: () => model.writerRequests.at(-1).last };
}
