import { block, literal } from "../../bot/markdown.ts";
import { Refusal } from "../../lib/refusal.ts";
import { bullets } from "../../lib/text.ts";
import { changeRoster } from "../../scenes/actions/table.ts";
import { activeLines } from "../../scenes/players.ts";
import { authorsOf, isKnownMember } from "../../story/players.ts";
import { type Roster, withId, withoutId } from "../../story/roster.ts";
import { expecting } from "../../story/rounds.ts";
import { command } from "../kit/declare.ts";
import { flag, optional, person } from "../kit/options.ts";
import { screen } from "../kit/screen.ts";

const mentions = (ids: readonly string[]) => ids.map((id) => `<@${id}>`).join(", ");

export const playersScreen = screen({
  name: "players",
  access: "owner",
  async layout({ store, scene }) {
    const { closed, invited, removed, left } = scene.roster;
    const active = authorsOf(await activeLines(store, scene)).map(
      ({ id, name }) => `${literal(name)}${isKnownMember(id) ? ` (<@${id}>)` : ""}`,
    );
    return {
      title: "Players",
      blocks: [
        closed
          ? "The table is closed: only you and the invited are part of the story. Use `add` to invite someone."
          : "The table is open: whoever writes here joins the story. Use `closed` to keep spectators out.",
        block(
          "Playing now",
          bullets(active) || "Nobody has written lately. Whoever writes is listed here.",
        ),
        block("Invited", closed ? mentions(invited) : ""),
        block("Away", mentions(left)),
        block("Removed", mentions(removed)),
      ],
    };
  },
});

export const playersCommand = command({
  name: "scene players",
  description: "See who is playing, remove someone, or keep spectators out of the story",
  access: "owner",
  options: {
    add: optional(person("Invite someone, or let them back in")),
    remove: optional(person("Keep what someone writes out of the story")),
    closed: optional(flag("Only those playing now and those you add are part of the story")),
  },
  async run(call, { add, remove, closed }) {
    const { store, actor } = call;
    if (remove?.id === actor.id) {
      throw new Refusal("You own this scene. To step away, use `/leave`.");
    }
    const active = authorsOf(await activeLines(store, call.scene)).map(({ id }) => id);
    const change = (roster: Roster): Roster => {
      let { invited, removed } = roster;
      if (closed && !roster.closed) invited = active.filter(isKnownMember).reduce(withId, invited);
      if (add) [invited, removed] = [withId(invited, add.id), withoutId(removed, add.id)];
      if (remove) [invited, removed] = [withoutId(invited, remove.id), withId(removed, remove.id)];
      const added = expecting(roster, add && !add.bot ? [add.id] : []);
      return { ...added, invited, removed, closed: closed ?? roster.closed };
    };
    const scene = await changeRoster(store, call.scene.id, change);
    await playersScreen.open({ ...call, scene }, [scene.id]);
  },
});
