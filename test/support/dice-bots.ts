import { openCompany } from "./company.ts";

/** Avrae's answer to `!r`. */
export const avraeRoll = (person, working, total, comment = "Result") =>
  `<@${person.id}>  :game_die:\n**${comment}**: ${working}\n**Total**: ${total}`;

/** Avrae's answer to `!check`, which does not say who asked. */
export const avraeCheck = (name, skill, face) => ({
  type: "rich",
  title: `${name} makes a ${skill} check!`,
  description: `1d20 (${face}) + 5 = \`${face + 5}\``,
});

/** Dice Maiden's answer to `/roll`. */
export const maidenRoll = (name, face) =>
  `🎲 **${name}** Request: \`1d20\` Roll: \`[${face}]\` = **${face}**`;

/** The facts in a request, apart from the system text's own mention of the tag. */
export const factsIn = ({ messages }) =>
  messages.slice(1).flatMap(({ content }) => content.match(/(?<=<roll>).*?(?=<\/roll>)/g) ?? []);

/** A company on a server that has Avrae and Dice Maiden, and has named both unless told otherwise. */
export async function openDiceTable({ named = true } = {}) {
  const company = await openCompany();
  const { guild, channel, discord, ana, model, round, settled } = company;
  const [avrae, maiden] = ["Avrae", "Dice Maiden"].map((name) =>
    guild.inviteBot(name, discord.newId()),
  );
  await settled();
  if (named) await ana.runs("/server set", { "dice-bots": `<@${avrae.id}> <@${maiden.id}>` });
  return {
    ...company,
    avrae,
    maiden,
    avraeShows: (embed) => channel.post({ member: avrae }, { embeds: [embed] }),
    maidenAnswers: (commandBy, body) => channel.post({ member: maiden, commandBy }, body),
    /** Plays a round, and resolves to all the facts that its Writer was given. */
    async facts() {
      await round({ ana: "Well?" });
      return factsIn(model.writerRequests.at(-1));
    },
  };
}
