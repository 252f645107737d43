import { openTable } from "./table.ts";

/**
 * Lets two seconds of Discord's time pass after each request about a character's post. Rearranging
 * a channel takes many, and the bot would otherwise sit out the rate limits in real time.
 */
export function passTimeBetweenPosts(discord) {
  const isPost = ({ path }) =>
    path.startsWith("/webhooks/") && !path.startsWith(`/webhooks/${discord.applicationId}`);
  let seen = 0;
  void discord.until(() => {
    const posted = discord.requests.slice(seen).some(isPost);
    seen = discord.requests.length;
    if (posted && [...discord.interactions.values()].every((it) => it.callback)) {
      discord.advance(2000);
    }
  });
}

export const TRUST = { id: "trust", field_type: "state" };
export const AIM = { id: "aim", field_type: "state", state_update: "before_writer" };

/** A table with Mirel alone, unless `cast` says otherwise, and ways to look at its channel. */
export async function openStory(options) {
  const table = await openTable({ cast: ["Mirel"], ...options });
  const { channel, model, discord, tick } = table;
  passTimeBetweenPosts(discord);
  const opening = channel.messages.length;

  return {
    ...table,
    /** Plays one exchange for each `[player, what they say, the reply]`, and gives their posts. */
    async play(...exchanges) {
      const posts = [];
      for (const [player, words, reply] of exchanges) {
        model.writes(reply);
        posts.push({ said: await player.says(words), reply: table.lastReply() });
      }
      return posts;
    },
    /** Has `start` set a reply going, and resolves once its first words are in the channel. */
    async midReply(start, words) {
      const stream = model.streams();
      await start();
      await tick(1);
      stream.send(words);
      const post = await discord.until(() => channel.messages.find((it) => it.content === words));
      return { stream, post };
    },
    /** What Troupe itself has said since the scene was set. */
    notices: () =>
      channel.messages
        .slice(opening)
        .filter(({ fromBot }) => fromBot)
        .map(({ content }) => content),
    /** Every post that has buttons, with them. */
    buttons: () =>
      channel.messages
        .filter(({ buttons }) => buttons.length > 0)
        .map(({ content, buttons }) => `${content} [${buttons.join(" ")}]`),
    /** The story as the Writer was last told it. */
    told: () => model.writerRequests.at(-1).text,
  };
}

/** A button's id, for pressing it once it is gone. */
export const idOf = (post, label) => post.controls.find((it) => it.label === label).custom_id;

/** What someone was told, whether at once or after their press was acknowledged. */
export const toldTo = (answer) => (answer.followUps.at(-1) ?? answer.message)?.text;
