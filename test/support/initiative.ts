import { openCompany } from "./company.ts";

/**
 * A scene in which Ana, its owner, Ben and Cy have played one round. With `order`, initiative has begun.
 * `narrator` adds the built-in Narrator to the cast.
 */
export async function openFight({ order, narrator, fragments, ...options } = {}) {
  const table = await openCompany(fragments, { cast: ["Mirel", "Orc"], ...options });
  const { ana, channel, model } = table;
  model.otherwise(({ tool }) => (tool ? {} : `Reply ${model.writerRequests.length}.`));
  if (narrator) await ana.runs("/cast add character:Narrator");
  await table.round({ ana: "Here.", ben: "Here too.", cy: "And I." });
  if (options.set?.includes("rounds:go")) await ana.runs("/go");

  const replies = () => channel.messages.filter(({ viaWebhook, ours }) => viaWebhook && ours);
  const seen = new Set(replies());
  const lines = () =>
    channel.messages.filter(({ fromBot, content }) => fromBot && /^-# Initiative/.test(content));
  if (order) await ana.runs("/initiative start", { order });
  return {
    ...table,
    lines,
    /** The text of the one line on initiative, or of all if there are several. */
    line: () =>
      lines()
        .map(({ content }) => content)
        .join("\n"),
    /** Whose turn the channel says that it is. */
    turn: () =>
      lines()
        .map(({ content }) => /It is (.+?)'s turn/.exec(content)?.[1])
        .join(),
    /** Who has replied since this was last asked. */
    spoke() {
      const fresh = replies().filter((it) => !seen.has(it));
      for (const reply of fresh) seen.add(reply);
      return fresh.map(({ name }) => name);
    },
  };
}
