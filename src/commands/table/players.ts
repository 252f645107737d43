import { block, literal } from "../../bot/markdown.ts";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { bullets } from "../../lib/text.ts";
import { changePlayers } from "../../scenes/actions/players.ts";
import { partyOf } from "../../scenes/party.ts";
import { distinctCharacters, type PartyMember } from "../../story/party.ts";
import { ACTIVE_ROUNDS, isKnownMember } from "../../story/players.ts";
import { isOwner } from "../../story/roster.ts";
import { findTyped } from "../../story/typed-names.ts";
import { type Context, sceneOf } from "../kit/call.ts";
import { command } from "../kit/declare.ts";
import { flag, namedOption, optional, person } from "../kit/options.ts";
import { screen } from "../kit/screen.ts";

const mentions = (ids: readonly string[]) => ids.map((id) => `<@${id}>`).join(", ");

const partyLines = (party: readonly PartyMember[]) =>
  bullets(party.map(({ id, name }) => `${literal(name)}${isKnownMember(id) ? ` (<@${id}>)` : ""}`));

export const playersScreen = screen({
  name: "players",
  access: "owner",
  async layout({ store, scene }) {
    const { closed, invited, removed, left } = scene.roster;
    const party = await partyOf(store, scene);
    return {
      title: "Players",
      blocks: [
        closed
          ? "The table is closed: only you and the invited are part of the story. Use `add` to invite someone."
          : "The table is open: whoever writes here joins the party. Use `closed` to keep spectators out.",
        party.length === 0
          ? "The party is empty. Whoever writes, or is added, is listed here."
          : "",
        block("Playing now", partyLines(party.filter(({ active }) => active))),
        block("In the party, but silent lately", partyLines(party.filter(({ active }) => !active))),
        block("Invited", closed ? mentions(invited) : ""),
        block("Away", mentions(left)),
        block("Removed", mentions(removed)),
      ],
    };
  },
});

const charactersIn = async (context: Context) =>
  distinctCharacters(await partyOf(context.store, sceneOf(context))).map((it) => ({
    ...it,
    id: it.name,
  }));

const silentCharacter = namedOption(
  "Take a silent character out of the party, until they write again",
  async (context) => (await charactersIn(context)).filter(({ active }) => !active),
  async (context, typed) => {
    const found = findTyped(await charactersIn(context), typed);
    if (!found) {
      throw new Refusal(`Nobody in the party is called ${quoted(typed)}. See \`/scene players\`.`);
    }
    if (!found.active) return found.name;
    throw new Refusal(
      `${quoted(found.name)} wrote in the last ${ACTIVE_ROUNDS} rounds. Dismiss them once they are silent, or \`remove\` their player.`,
    );
  },
);

export const playersCommand = command({
  name: "scene players",
  description: "See the party, add or remove someone, or keep spectators out of the story",
  access: "owner",
  options: {
    add: optional(person("Put someone in the party, or let them back in")),
    remove: optional(
      person("Take someone out of the party, and keep their words out of the story"),
    ),
    closed: optional(flag("Only the party and those you add are part of the story")),
    dismiss: optional(silentCharacter),
  },
  async run(call, { add, remove, closed, dismiss }) {
    if (remove?.id === call.actor.id) {
      throw new Refusal("You own this scene. To step away, use `/leave`.");
    }
    if (remove && isOwner(call.scene, remove.id)) {
      throw new Refusal(`<@${remove.id}> is an owner of this scene. See \`/scene owner\`.`);
    }
    if (add?.bot) {
      throw new Refusal(
        "A bot cannot join the party. For a proxy bot's character, add their player.",
      );
    }
    const member = add && (call.channel?.guild.members.cache.get(add.id) ?? add);
    const scene = await changePlayers(call.store, call.scene.id, {
      add: member && { id: member.id, name: member.displayName },
      remove: remove?.id,
      dismiss,
      closed,
    });
    await playersScreen.open({ ...call, scene }, [scene.id]);
  },
});
