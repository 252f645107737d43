import { bold, literal } from "../../bot/markdown.ts";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { clip, lines, oneLine } from "../../lib/text.ts";
import { changePersonaIn, personaIn } from "../../scenes/personas.ts";
import { deletePersona, savedPersonas } from "../../servers/library/personas.ts";
import {
  isSamePersona,
  labelledPersonas,
  PERSONA_LIMIT,
  personaIdOf,
} from "../../story/personas.ts";
import type { Persona } from "../../story/players.ts";
import { findTyped } from "../../story/typed-names.ts";
import type { Context } from "../kit/call.ts";
import { confirm } from "../kit/confirm.ts";
import { action, command } from "../kit/declare.ts";
import { namedOption } from "../kit/options.ts";
import { screen } from "../kit/screen.ts";
import { ownPersona, playAs } from "./current.ts";

async function listed({ store, serverId, actor }: Context) {
  return labelledPersonas(await savedPersonas(store, serverId, actor.id)).map(
    ({ persona, label }) => ({ id: personaIdOf(persona), name: label, persona }),
  );
}

const savedPersona = namedOption("Which of your personas", listed, async (context, typed) => {
  const found = findTyped(await listed(context), typed);
  if (found) return found;
  throw new Refusal(`You have no persona ${quoted(typed)} on this server. See \`/persona list\`.`);
});

const openingOf = ({ description }: Persona) => literal(clip(oneLine(description), 140));

const listScreen = screen({
  name: "persona-list",
  access: "anyone",
  async layout(call) {
    const [all, current] = await Promise.all([listed(call), ownPersona(call)]);
    const intro =
      all.length > 0
        ? `${all.length} of ${PERSONA_LIMIT}. Switch with \`/persona use\`. A PluralKit or Tupperbox post under one of these names has its description.`
        : "None yet. Save one with `/persona set` or `/persona import`.";
    const entries = all.map(({ name, persona }) =>
      lines(
        bold(name) + (isSamePersona(persona, current) ? " · Yours here" : ""),
        openingOf(persona),
      ),
    );
    return { title: "Your personas", blocks: [intro, ...entries] };
  },
});

const use = command({
  name: "persona use",
  description: "Switch to one of your saved personas",
  access: "anyone",
  options: { name: savedPersona },
  run: (call, { name: { persona } }) => playAs(call, persona),
});

const reallyDelete = action({
  name: "persona-delete",
  access: "anyone",
  async run(call, { args: [id] }) {
    const { store, serverId, scene, actor } = call;
    const found = (await listed(call)).find((it) => it.id === id);
    if (!found) throw new Refusal("That persona has been changed or deleted. See `/persona list`.");
    const wasPlayed =
      scene && isSamePersona(found.persona, await personaIn(store, scene, actor.id));
    await deletePersona(store, serverId, actor.id, found.persona);
    const changed = wasPlayed ? await changePersonaIn(store, scene.id, actor) : scene;
    await listScreen.open({ ...call, scene: changed }, [], `${bold(found.name)} is deleted.`);
  },
});

const remove = command({
  name: "persona delete",
  description: "Delete one of your saved personas",
  access: "anyone",
  options: { name: savedPersona },
  run(call, { name: { id, name, persona } }) {
    const question = lines(
      `Delete ${bold(name)} and their description? Other scenes in which you play them keep them until you change persona there.`,
      persona.description && `> ${openingOf(persona)}`,
    );
    return confirm(call, question, "Delete", reallyDelete.id(id));
  },
});

export const personaLibrary = {
  commands: [use, listScreen.command("persona list", "See your saved personas"), remove],
  actions: [listScreen, reallyDelete],
};
