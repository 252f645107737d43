import { setupOf } from "../../content/setups/index.ts";
import { lines } from "../../lib/text.ts";
import { editFragment, moveFragment } from "../../servers/library/authoring.ts";
import { keyOf } from "../../story/fragments/fragment.ts";
import { SERVER_LIMIT } from "../../story/fragments/lists.ts";
import { FORM_CAPS } from "../../story/fragments/rules.ts";
import type { Scene } from "../../story/scene.ts";
import { command, type Feature } from "../kit/declare.ts";
import { choice, integer, optional, text } from "../kit/options.ts";
import { addressOf, handleOf, SERVER, shelfAt } from "./address.ts";
import { adviceFor } from "./advice.ts";
import { askDelete, create, editorActions } from "./editor.ts";
import { exportCommand, importCommand } from "./files.ts";
import { sceneActions, sceneFragments } from "./in-scene.ts";
import { anyFragment, serverFragment } from "./options.ts";
import { outcomeActions } from "./outcome-editor.ts";
import { panel, readyMadePanel } from "./panel.ts";
import { shelfActions, shelfPicker } from "./shelf.ts";
import { testCommand } from "./trial.ts";
import { boldLabel, onOrOff, TYPES, valuesOf } from "./wording.ts";

const which = { fragment: serverFragment("Which fragment") };

const createCommand = command({
  name: "fragment create",
  description: "Write a new fragment for this server",
  access: "author",
  options: {
    type: choice(
      "Its kind. string and array are Director fields: one text, or a list",
      valuesOf(TYPES),
      (type) => `${type}: ${TYPES[type][1]}`,
    ),
    label: optional(text("Its name", FORM_CAPS.label)),
  },
  run: (call, { type, label }) => create(call, shelfAt(call), type, label),
});

const opener = (name: string, description: string) =>
  command({
    name,
    description,
    access: "author",
    options: { fragment: anyFragment("Which fragment") },
    run: (call, { fragment }) =>
      fragment.readyMade
        ? readyMadePanel.open(call, [handleOf(fragment)])
        : panel.open(call, addressOf(shelfAt(call, fragment.owner?.id), fragment)),
  });

/** Why a switch for the server does not reach the scene in this channel, if it does not. */
function exceptionIn(scene: Scene | undefined, key: string, enabled: boolean) {
  const standIn = scene && setupOf(scene)?.fragments.find((one) => keyOf(one) === key);
  if (standIn) return `In this scene, its set-up's ${boldLabel(standIn)} takes its place.`;
  return (
    scene?.fragments[key] === !enabled &&
    `This scene keeps it ${onOrOff(!enabled)}, until its owner changes that with \`/scene fragments\`.`
  );
}

const switcher = (name: string, enabled: boolean) =>
  command({
    name,
    description: `Switch a fragment ${onOrOff(enabled)} for this server`,
    access: "author",
    options: which,
    async run(call, { fragment }) {
      const key = keyOf(fragment);
      const saved = await editFragment(shelfAt(call), key, (now) => ({ ...now, enabled }));
      await call.answer.tell(
        lines(
          `${boldLabel(saved)} is ${onOrOff(enabled)}.`,
          exceptionIn(call.scene, key, enabled),
          adviceFor(saved, call),
        ),
      );
    },
  });

const move = command({
  name: "fragment move",
  description: "Change the order in which fragments run",
  access: "author",
  options: {
    ...which,
    position: integer("Its new place, among the moods or among the rest", 1, SERVER_LIMIT),
  },
  async run(call, { fragment, position }) {
    const place = await moveFragment(shelfAt(call), keyOf(fragment), position);
    const note = `${boldLabel(fragment)} is now at position ${place}.`;
    await shelfPicker.open(call, [SERVER], { note, at: handleOf(fragment) });
  },
});

const remove = command({
  name: "fragment delete",
  description: "Delete a fragment from this server",
  access: "author",
  options: which,
  run: (call, { fragment }) => askDelete(call, shelfAt(call), fragment),
});

const list = command({
  name: "fragment list",
  description: "See all of this server's fragments",
  access: "author",
  run: (call) => shelfPicker.open(call, [SERVER]),
});

export const fragmentFeature: Feature = {
  groups: { fragment: "Shape this server's stories with fragments" },
  commands: [
    sceneFragments,
    createCommand,
    opener("fragment edit", "Change a fragment, one field at a time"),
    switcher("fragment enable", true),
    switcher("fragment disable", false),
    move,
    remove,
    opener("fragment show", "Read a whole fragment"),
    list,
    importCommand,
    exportCommand,
    testCommand,
  ],
  actions: [readyMadePanel, ...shelfActions, ...editorActions, ...outcomeActions, ...sceneActions],
};
