import { bold } from "../../bot/markdown.ts";
import { quoted } from "../../lib/refusal.ts";
import { lines, onOrOff } from "../../lib/text.ts";
import { deleteFragment, editFragment, moveFragment } from "../../servers/library/authoring.ts";
import type { Fragment } from "../../story/fragments/fragment.ts";
import { textLost } from "../../story/fragments/rules.ts";
import type { Call } from "../kit/call.ts";
import { confirm } from "../kit/confirm.ts";
import { readLongText } from "../kit/long-text.ts";
import { firstFew } from "../kit/report.ts";
import { adviceFor } from "./advice.ts";
import {
  fieldNamed,
  formFields,
  formSettingsOf,
  menuSettingsOf,
  positionField,
  readPosition,
} from "./fields.ts";
import { editAction, findFragment, idFor, pageId, refTo } from "./ids.ts";
import { fragmentList } from "./list.ts";
import { fragmentPanel } from "./panel.ts";
import { boldLabel, shortLabel } from "./wording.ts";

const LOSSES_SHOWN = 8;

export function askToDeleteFragment(call: Call, fragment: Fragment, list?: string) {
  const ref = refTo(fragment, list);
  const question = `Delete ${boldLabel(fragment)} for good? To keep its text, switch it off instead.`;
  return confirm(call, question, "Delete", idFor("delete", ...ref), pageId("panel", ...ref));
}

async function saveAndShow(
  call: Call,
  args: readonly string[],
  note: string,
  edit: (now: Fragment) => Fragment,
) {
  const { location, key } = await findFragment(call, args);
  const saved = await editFragment(location, key, edit);
  await fragmentPanel.open(call, refTo(saved, args[0]), lines(note, adviceFor(saved, call)));
}

export const fragmentEditorActions = [
  editAction("openField", async (call, { args }) => {
    const { fragment, ref } = await findFragment(call, args);
    const field = fieldNamed(formSettingsOf(fragment), args[2]);
    const id = idFor("saveField", ...ref, field.key);
    await call.answer.ask({ id, title: shortLabel(fragment), fields: formFields(field) });
  }),

  editAction("saveField", async (call, input) => {
    const { args } = input;
    const fieldIn = (fragment: Fragment) => fieldNamed(formSettingsOf(fragment), args[2]);
    const field = fieldIn((await findFragment(call, args)).fragment);
    const text = await readLongText(call, input, field);
    await saveAndShow(call, args, `${bold(field.label)} is saved.`, (now) =>
      fieldIn(now).set(text),
    );
  }),

  // The choice comes from the select, or, once confirmed, from the button's last argument.
  editAction("choose", async (call, { args, picked }) => {
    const { fragment, ref } = await findFragment(call, args);
    const [name, value = ""] = (args[2] ?? picked).split("=");
    const fieldIn = (from: Fragment) => fieldNamed(menuSettingsOf(from), name);
    const { label, set } = fieldIn(fragment);
    const lost = textLost(fragment, set(value));
    if (lost.length > 0 && !args[2]) {
      const question = lines(
        `That ${label.toLowerCase()} has no place for this text. Change it anyway?`,
        firstFew(lost, quoted, LOSSES_SHOWN),
      );
      const yes = idFor("choose", ...ref, picked);
      return confirm(call, question, "Change it", yes, pageId("panel", ...ref));
    }
    await saveAndShow(call, args, `${bold(label)} is saved.`, (now) => fieldIn(now).set(value));
  }),

  editAction("toggle", (call, { args }) => {
    const enabled = args[2] === "on";
    return saveAndShow(call, args, `Switched ${onOrOff(enabled)}.`, (now) => ({ ...now, enabled }));
  }),

  editAction("openMove", async (call, { args }) => {
    const { fragment, ref, position, count } = await findFragment(call, args);
    const fields = [positionField(position, count)];
    await call.answer.ask({ id: idFor("saveMove", ...ref), title: shortLabel(fragment), fields });
  }),

  editAction("saveMove", async (call, { args, texts }) => {
    const { location, key, ref } = await findFragment(call, args);
    const position = await moveFragment(location, key, readPosition(texts));
    await fragmentPanel.open(call, ref, `Moved to position ${position}.`);
  }),

  editAction("askDelete", async (call, { args }) =>
    askToDeleteFragment(call, (await findFragment(call, args)).fragment, args[0]),
  ),

  editAction("delete", async (call, { args }) => {
    const { location, fragment, key } = await findFragment(call, args);
    await deleteFragment(location, key);
    await fragmentList.open(call, args.slice(0, 1), { note: `${boldLabel(fragment)} is deleted.` });
  }),
];
