import { bold } from "../../bot/markdown.ts";
import { quoted } from "../../lib/refusal.ts";
import { lines } from "../../lib/text.ts";
import {
  addFragment,
  deleteFragment,
  editFragment,
  moveFragment,
  type Shelf,
} from "../../servers/library/authoring.ts";
import type { Fragment } from "../../story/fragments/fragment.ts";
import { textLost } from "../../story/fragments/reshape.ts";
import type { Call } from "../kit/call.ts";
import { confirm } from "../kit/confirm.ts";
import { readLongText } from "../kit/long-text.ts";
import { firstFew } from "../kit/report.ts";
import { addressOf, editing, fragmentAt, idOf, pageOf, shelfAt } from "./address.ts";
import { adviceFor } from "./advice.ts";
import { fieldNamed, formFields, noLongerApplies, positionField, readPosition } from "./field.ts";
import { choiceFieldsOf, typedFieldsOf } from "./fields.ts";
import { panel, placeOf } from "./panel.ts";
import { shelfPicker } from "./shelf.ts";
import { boldLabel, onOrOff, shortLabel, TYPES, valuesOf } from "./wording.ts";

const LOSSES_SHOWN = 8;

const showAdvised = (call: Call, shelf: Shelf, fragment: Fragment, note: string) =>
  panel.open(call, addressOf(shelf, fragment), lines(note, adviceFor(fragment, call)));

export async function create(call: Call, shelf: Shelf, type: Fragment["type"], label?: string) {
  const fragment = await addFragment(shelf, type, label);
  const note = `${boldLabel(fragment)} is created, and on. Fill it in with the buttons below.`;
  await showAdvised(call, shelf, fragment, note);
}

export const askDelete = (call: Call, shelf: Shelf, fragment: Fragment) =>
  confirm(
    call,
    `Delete ${boldLabel(fragment)} for good? To keep its text, switch it off instead.`,
    "Delete",
    idOf("delete", ...addressOf(shelf, fragment)),
    pageOf("panel", ...addressOf(shelf, fragment)),
  );

export const editorActions = [
  panel,

  editing("add", (call, { args: [shelf], picked }) => {
    const type = valuesOf(TYPES).find((one) => one === picked) ?? noLongerApplies();
    return create(call, shelfAt(call, shelf), type);
  }),

  editing("openField", async (call, { args }) => {
    const { fragment, address } = await fragmentAt(call, args);
    const field = fieldNamed(typedFieldsOf(fragment), args[2]);
    const id = idOf("saveField", ...address, field.key);
    await call.answer.ask({ id, title: shortLabel(fragment), fields: formFields(field) });
  }),

  editing("saveField", async (call, input) => {
    const { shelf, fragment, key } = await fragmentAt(call, input.args);
    const fieldOf = (from: Fragment) => fieldNamed(typedFieldsOf(from), input.args[2]);
    const field = fieldOf(fragment);
    const text = await readLongText(call, input, field);
    const saved = await editFragment(shelf, key, (now) => fieldOf(now).set(text));
    await showAdvised(call, shelf, saved, `${bold(field.label)} is saved.`);
  }),

  // The choice comes from the select, or, once confirmed, from the button's last argument.
  editing("choose", async (call, { args, picked }) => {
    const { shelf, fragment, key, address } = await fragmentAt(call, args);
    const [name, value = ""] = (args[2] ?? picked).split("=");
    const fieldOf = (from: Fragment) => fieldNamed(choiceFieldsOf(from), name);
    const field = fieldOf(fragment);
    const lost = textLost(fragment, field.set(value));
    if (lost.length > 0 && !args[2]) {
      const question = lines(
        `That ${field.label.toLowerCase()} has no place for this text. Change it anyway?`,
        firstFew(lost, quoted, LOSSES_SHOWN),
      );
      const yes = idOf("choose", ...address, picked);
      return confirm(call, question, "Change it", yes, pageOf("panel", ...address));
    }
    const saved = await editFragment(shelf, key, (now) => fieldOf(now).set(value));
    await showAdvised(call, shelf, saved, `${bold(field.label)} is saved.`);
  }),

  editing("toggle", async (call, { args }) => {
    const { shelf, key } = await fragmentAt(call, args);
    const enabled = args[2] === "on";
    const saved = await editFragment(shelf, key, (now) => ({ ...now, enabled }));
    await showAdvised(call, shelf, saved, `Switched ${onOrOff(enabled)}.`);
  }),

  editing("openMove", async (call, { args }) => {
    const { all, fragment, address } = await fragmentAt(call, args);
    const fields = [positionField(...placeOf(all, fragment))];
    await call.answer.ask({
      id: idOf("saveMove", ...address),
      title: shortLabel(fragment),
      fields,
    });
  }),

  editing("saveMove", async (call, { args, texts }) => {
    const { shelf, key, address } = await fragmentAt(call, args);
    const position = await moveFragment(shelf, key, readPosition(texts));
    await panel.open(call, address, `Moved to position ${position}.`);
  }),

  editing("askDelete", async (call, { args }) => {
    const { shelf, fragment } = await fragmentAt(call, args);
    await askDelete(call, shelf, fragment);
  }),

  editing("delete", async (call, { args }) => {
    const { shelf, fragment, key } = await fragmentAt(call, args);
    await deleteFragment(shelf, key);
    await shelfPicker.open(call, args.slice(0, 1), { note: `${boldLabel(fragment)} is deleted.` });
  }),
];
