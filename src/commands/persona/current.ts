import { button, buttons } from "../../bot/components.ts";
import type { View } from "../../bot/interactions/answer.ts";
import { block, bold, literal } from "../../bot/markdown.ts";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { castOf } from "../../scenes/cast.ts";
import { changePersonaIn, personaIn } from "../../scenes/personas.ts";
import {
  clearPersona,
  personaOf,
  savedPersonas,
  setPersona,
} from "../../servers/library/personas.ts";
import { NAME_LIMIT } from "../../story/card.ts";
import { castMemberNames } from "../../story/cast.ts";
import { sameName } from "../../story/lookup.ts";
import { PERSONA_DESCRIPTION_LIMIT, type Persona, plainName } from "../../story/players.ts";
import type { Scene } from "../../story/scene.ts";
import type { Call } from "../kit/call.ts";
import { action, command } from "../kit/declare.ts";
import { optional, text } from "../kit/options.ts";
import { screen } from "../kit/screen.ts";

export const ownPersona = (call: Call) =>
  call.scene
    ? personaIn(call.store, call.scene, call.actor.id)
    : personaOf(call.store, call, call.actor.id);

const nameFixedIn = (scene: Scene | undefined, id: string) =>
  scene?.players.find(({ memberId }) => memberId === id)?.name;

/** The name that they play under with no persona: in a scene, their server name when they began. */
const nameWithoutPersona = ({ scene, actor }: Call) => nameFixedIn(scene, actor.id) ?? actor.name;

const personaScreen = screen({
  name: "persona",
  access: "anyone",
  async layout(call) {
    const persona = await ownPersona(call);
    const blank = "None yet. Press Edit to tell the cast what they see.";
    const unset = "You play under your server name. Choose another with `/persona set`.";
    return {
      title: persona?.name ?? nameWithoutPersona(call),
      blocks: [persona ? block("Description", literal(persona.description) || blank) : unset],
      rows: buttons(
        button("Edit", edit.id()),
        !!persona && button("Use my server name", clearButton.id()),
      ),
    };
  },
});

/** Saves a persona, in place of `replaced` if given, and makes it theirs here. Returns what to show. */
export async function choosePersona(
  call: Call,
  wanted: Persona,
  replaced?: Persona,
): Promise<View> {
  const { store, scene, actor } = call;
  const cast = scene ? await castOf(store, scene) : [];
  if (cast.flatMap(castMemberNames).some((name) => sameName(name, wanted.name))) {
    throw new Refusal(`Name: ${quoted(wanted.name)} is in this scene's cast. Choose another.`);
  }
  const persona = await setPersona(store, call, actor.id, wanted, replaced);
  const changed = scene && (await changePersonaIn(store, scene.id, actor, persona));
  const name = nameFixedIn(changed, actor.id) ?? persona.name;
  const note = `You play as ${bold(name)} here, and wherever you have not yet written or chosen another persona.`;
  return { ...(await personaScreen.view({ ...call, scene: changed }, [])), content: note };
}

export async function playAs(call: Call, wanted: Persona, replaced?: Persona): Promise<void> {
  await call.answer.show(await choosePersona(call, wanted, replaced));
}

/** The persona that `/persona set` with this name changes: the one played here, or else a saved one. */
async function namesakeOf(call: Call, name: string) {
  const saved = await savedPersonas(call.store, call.serverId, call.actor.id);
  return [await ownPersona(call), ...saved].find((it) => it && sameName(it.name, plainName(name)));
}

const save = action({
  name: "persona-save",
  access: "anyone",
  async run(call, { texts: { name = "", description = "" } }) {
    // Under another name the form saves a new persona, and overwrites none that it did not show.
    const shown = await ownPersona(call);
    await playAs(
      call,
      { name, description },
      shown && sameName(shown.name, name) ? shown : undefined,
    );
  },
});

const edit = action({
  name: "persona-edit",
  access: "anyone",
  async run(call) {
    const persona = await ownPersona(call);
    const name = persona?.name ?? nameWithoutPersona(call);
    await call.answer.ask({
      id: save.id(),
      title: "Your persona",
      fields: [
        { key: "name", kind: "line", label: "Name", value: name, max: NAME_LIMIT, required: true },
        {
          key: "description",
          kind: "text",
          label: "Description",
          hint: "What the cast can see and know of you.",
          value: persona?.description,
          max: PERSONA_DESCRIPTION_LIMIT,
        },
      ],
    });
  },
});

const set = command({
  name: "persona set",
  description: "Save a name and description, and play under them",
  access: "anyone",
  options: {
    name: text("What the cast calls you", NAME_LIMIT),
    description: optional(text("What the cast can see and know of you", PERSONA_DESCRIPTION_LIMIT)),
  },
  async run(call, { name, description }) {
    const old = await namesakeOf(call, name);
    await playAs(call, { name, description: description ?? old?.description ?? "" }, old);
  },
});

const show = personaScreen.command("persona show", "See and edit the persona that you play here");

async function playAsThemselves(call: Call): Promise<void> {
  const { store, scene, actor, answer } = call;
  const persona = await ownPersona(call);
  await clearPersona(store, call, actor.id);
  if (scene) await changePersonaIn(store, scene.id, actor);
  const back = persona ? " `/persona use` brings back a saved persona." : "";
  await answer.show(`You play as ${bold(actor.name)} here.${back}`);
}

const clearButton = action({ name: "persona-clear", access: "anyone", run: playAsThemselves });

const clear = command({
  name: "persona clear",
  description: "Go back to playing under your server name. Your personas stay saved",
  access: "anyone",
  run: playAsThemselves,
});

export const currentPersona = {
  commands: [set, show, clear],
  actions: [personaScreen, edit, save, clearButton],
};
