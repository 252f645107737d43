import { lines, onOrOff } from "../../lib/text.ts";
import { editFragment, moveFragment } from "../../servers/library/authoring.ts";
import { setupOf } from "../../servers/library/setups.ts";
import { FRAGMENT_TYPES, keyOf, TYPE_NAMES } from "../../story/fragments/fragment.ts";
import { SERVER_LIMIT } from "../../story/fragments/lists.ts";
import { FRAGMENT_FIELDS } from "../../story/fragments/rules.ts";
import type { Context } from "../kit/call.ts";
import { command, type Feature } from "../kit/declare.ts";
import { choice, integer, optional, text } from "../kit/options.ts";
import { adviceFor } from "./advice.ts";
import { askToCreateFragment, mainFormActions } from "./create.ts";
import { draftActions, draftFragmentCommand } from "./draft.ts";
import { askToDeleteFragment, fragmentEditorActions } from "./editor.ts";
import { exportFragmentsCommand, importFragmentsCommand } from "./files.ts";
import { fragmentHash, locationOf, refTo, SERVER_LIST } from "./ids.ts";
import { sceneFragmentActions, sceneFragmentsCommand } from "./in-scene.ts";
import { fragmentList, fragmentListActions } from "./list.ts";
import { anyFragment, serverFragment } from "./options.ts";
import { outcomeActions } from "./outcomes.ts";
import { fragmentPanel, readyMadePanel } from "./panel.ts";
import { summaryPanel } from "./summary.ts";
import { testFragmentAction, testFragmentCommand } from "./test.ts";
import { boldLabel } from "./wording.ts";

const which = { fragment: serverFragment("Which fragment") };

const createCommand = command({
  name: "fragment create",
  description: "Write a new fragment for this server",
  access: "author",
  options: {
    type: choice(
      "Its kind. string and array are Director fields: one text, or a list",
      TYPE_NAMES,
      (type) => `${type}: ${FRAGMENT_TYPES[type].purpose}`,
    ),
    label: optional(text("Its name", FRAGMENT_FIELDS.label.max)),
  },
  run: (call, { type, label }) => askToCreateFragment(call, SERVER_LIST, type, label),
});

const openCommand = (name: string, description: string) =>
  command({
    name,
    description,
    access: "author",
    options: { fragment: anyFragment("Which fragment") },
    run: (call, { fragment }) =>
      fragment.readyMade
        ? readyMadePanel.open(call, [fragmentHash(fragment)])
        : fragmentPanel.open(call, refTo(fragment, fragment.owner?.id)),
  });

/** Says why switching a fragment for the server has no effect in this scene, if it has none. */
async function exceptionIn({ store, scene }: Context, key: string, enabled: boolean) {
  const setup = scene && (await setupOf(store, scene));
  const fromSetup = setup?.fragments.find((one) => keyOf(one) === key);
  if (fromSetup) return `In this scene, its set-up's ${boldLabel(fromSetup)} takes its place.`;
  return (
    scene?.fragments[key] === !enabled &&
    `This scene keeps it ${onOrOff(!enabled)}, until its owner changes that with \`/scene fragments\`.`
  );
}

const switchCommand = (name: string, enabled: boolean) =>
  command({
    name,
    description: `Switch a fragment ${onOrOff(enabled)} for this server`,
    access: "author",
    options: which,
    async run(call, { fragment }) {
      const key = keyOf(fragment);
      const saved = await editFragment(locationOf(call), key, (now) => ({ ...now, enabled }));
      const note = `${boldLabel(saved)} is ${onOrOff(enabled)}.`;
      const exception = await exceptionIn(call, key, enabled);
      await call.answer.tell(lines(note, exception, adviceFor(saved, call)));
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
    const place = await moveFragment(locationOf(call), keyOf(fragment), position);
    const note = `${boldLabel(fragment)} is now at position ${place}.`;
    await fragmentList.open(call, [SERVER_LIST], { note, at: fragmentHash(fragment) });
  },
});

const remove = command({
  name: "fragment delete",
  description: "Delete a fragment from this server",
  access: "author",
  options: which,
  run: (call, { fragment }) => askToDeleteFragment(call, fragment),
});

const list = command({
  name: "fragment list",
  description: "See all of this server's fragments",
  access: "author",
  run: (call) => fragmentList.open(call, [SERVER_LIST]),
});

export const fragmentFeature: Feature = {
  groups: { fragment: "Shape this server's stories with fragments" },
  commands: [
    sceneFragmentsCommand,
    createCommand,
    draftFragmentCommand,
    openCommand("fragment edit", "Change a fragment, one field at a time"),
    switchCommand("fragment enable", true),
    switchCommand("fragment disable", false),
    move,
    remove,
    openCommand("fragment show", "Read a whole fragment"),
    list,
    importFragmentsCommand,
    exportFragmentsCommand,
    testFragmentCommand,
  ],
  actions: [
    fragmentPanel,
    summaryPanel,
    readyMadePanel,
    testFragmentAction,
    ...mainFormActions,
    ...draftActions,
    ...fragmentListActions,
    ...fragmentEditorActions,
    ...outcomeActions,
    ...sceneFragmentActions,
  ],
};
