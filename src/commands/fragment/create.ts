import { lines, oneLine } from "../../lib/text.ts";
import { fragmentsAround } from "../../scenes/fragments.ts";
import { addFragment, editFragment } from "../../servers/library/authoring.ts";
import type { Fragment } from "../../story/fragments/fragment.ts";
import type { Call } from "../kit/call.ts";
import { adviceFor } from "./advice.ts";
import { typeNamed } from "./fields.ts";
import { editAction, findFragment, idFor, locationOf, refTo, SERVER_LIST } from "./ids.ts";
import { blankFragment, mainForm, readMainForm } from "./main-form.ts";
import { summaryPanel } from "./summary.ts";
import { boldLabel } from "./wording.ts";

export const askToCreateFragment = (call: Call, list: string, type: Fragment["type"], label = "") =>
  call.answer.ask(
    mainForm(idFor("saveNew", list, type), blankFragment(type, oneLine(label)), true),
  );

function showSaved(call: Call, list: string | undefined, saved: Fragment, outcome: string) {
  const note = lines(`${boldLabel(saved)} ${outcome}`, adviceFor(saved, call));
  return summaryPanel.open(call, refTo(saved, list), note);
}

export async function createFragment(call: Call, list: string, written: Fragment) {
  const neighbours = await fragmentsAround(call.store, call.serverId, call.scene);
  const saved = await addFragment(locationOf(call, list), written, neighbours);
  await showSaved(call, list, saved, "is created, and on.");
}

export const mainFormActions = [
  editAction("add", (call, { args: [list = SERVER_LIST], picked }) =>
    askToCreateFragment(call, list, typeNamed(picked)),
  ),

  editAction("saveNew", async (call, input) => {
    const [list = SERVER_LIST, type] = input.args;
    const blank = blankFragment(typeNamed(type));
    const fill = await readMainForm(call, input, blank, true);
    await createFragment(call, list, fill(blank));
  }),

  editAction("openForm", async (call, { args }) => {
    const { fragment, ref } = await findFragment(call, args);
    await call.answer.ask(mainForm(idFor("saveForm", ...ref), fragment, false));
  }),

  editAction("saveForm", async (call, input) => {
    const { location, key, fragment } = await findFragment(call, input.args);
    const change = await readMainForm(call, input, fragment, false);
    await showSaved(call, input.args[0], await editFragment(location, key, change), "is saved.");
  }),
];
