import { allPages, isSummary } from "./state.ts";
import { cardFile, openTable } from "./table.ts";

export const PROMISE = "I swear to return the silver locket before the thaw.";
export const ASK = "What about that locket?";

const CHAPTER =
  "Ana and Mirel passed a long evening over a chessboard, and Rook was there as well. Day after day they had to walk on and on, and nothing was decided before the lamps went out.";

/** A server with Mirel and Rook in its library, and Ana's campaign Vale, which has no scene yet. */
export async function openCampaign({ env, agent = false, ...options } = {}) {
  const table = await openTable({ env: { PLAYER_STARTS_PER_MINUTE: "1000", ...env }, ...options });
  const { guild, ana, model, discord, settled } = table;
  model.otherwise((request) => {
    if (isSummary(request)) return CHAPTER;
    return request.tool ? {} : `Mm, ${model.requests.length}.`;
  });
  await settled();
  for (const name of ["Mirel", "Rook"])
    await ana.runs("/character import", { file: cardFile(name) });
  if (!agent) await ana.runs("/server set agent:false");
  await ana.runs("/campaign start name:Vale");
  const written = () => model.writerRequests.filter((request) => !isSummary(request));

  /** Ana starts a scene in a new channel. It is in the campaign unless `alone`. */
  async function start(title, { cast = ["Mirel"], set = "", alone = false } = {}) {
    const channel = guild.addChannel(`room-${guild.channels.length}`);
    async function runs(line, extra, person = ana) {
      await settled();
      const answer = await person.run(channel, line, extra);
      await settled();
      discord.advance(5000);
      return answer;
    }
    /** Plays a round, and resolves with the Writer's requests for it. */
    async function round(text, person = ana) {
      const before = written().length;
      person.say(channel, text);
      await table.wait(5);
      discord.advance(5000);
      return written().slice(before);
    }
    const [character, ...others] = cast;
    await runs("/scene start", { title, character, ...(!alone && { campaign: "Vale" }) });
    for (const other of others) await runs("/cast add", { character: other });
    await runs(`/scene set stream:final ${set}`.trim());
    const reads = async (line, person = ana) => allPages(person, await runs(line, {}, person));
    return {
      channel,
      runs,
      round,
      reads,
      /** Plays a round, and resolves with the notes of its last Writer's request. */
      told: async (text, person) => (await round(text, person)).at(-1).notes,
      search: (text, person) => reads(`/memory search text:${text}`, person),
      lastPost: () =>
        channel.messages.findLast(({ origin }) => origin.member && !origin.member.bot),
      lastReply: () => channel.messages.findLast(({ viaWebhook, ours }) => viaWebhook && ours),
      end: async () => ana.presses((await runs("/scene end")).message, "End the scene"),
      /** Has all that was said so far become a chapter. */
      async timePasses() {
        for (let day = 0; day < 4; day++)
          await round(`Day ${day}. ${"We walk on and on. ".repeat(20)}`);
        await runs("/scene compress");
      },
      /** The Inspector's Recall page and the Writer's prompt, for the latest exchange. */
      async inspected(person = ana) {
        async function closer(name) {
          const { message } = await runs("/inspect", {}, person);
          const option = message.selects[0].options.find(({ label }) => name.test(label));
          return option && person.picks(message, "Look closer", option.label).then(() => message);
        }
        const page = await closer(/^Recall/);
        const recall = page ? await allPages(person, { message: page }) : "";
        const answer = await person.presses(await closer(/Writer/), "Prompt");
        return { recall, note: answer.text, prompt: String(answer.message.files[0].data) };
      },
    };
  }
  return { ...table, start, written };
}
