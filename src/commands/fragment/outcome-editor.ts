import { bold } from "../../bot/markdown.ts";
import { editFragment } from "../../servers/library/authoring.ts";
import type { Decision, Outcome } from "../../story/fragments/fragment.ts";
import { movedTo } from "../../story/fragments/lists.ts";
import { withOutcomes } from "../../story/fragments/reshape.ts";
import type { Call } from "../kit/call.ts";
import { confirm } from "../kit/confirm.ts";
import { readLongText } from "../kit/long-text.ts";
import { editing, idOf, pageOf } from "./address.ts";
import { fieldNamed, formFields, positionField, readPosition } from "./field.ts";
import { outcomeFields } from "./fields.ts";
import {
  asDecision,
  decisionAt,
  outcomeAt,
  outcomeHandle,
  outcomeIn,
  outcomeScreen,
  outcomesPicker,
} from "./outcomes.ts";

const BLANK: Outcome = { name: "", meaning: "", guidance: "" };

/** Saves a decision's new outcomes, and resolves to their handles. */
async function changeOutcomes(
  call: Call,
  args: readonly string[],
  change: (decision: Decision) => Outcome[],
): Promise<string[]> {
  const { shelf, key } = await decisionAt(call, args);
  const saved = await editFragment(shelf, key, (now) =>
    withOutcomes(asDecision(now), change(asDecision(now))),
  );
  return asDecision(saved).outcomes.map(outcomeHandle);
}

export const outcomeActions = [
  outcomesPicker,
  outcomeScreen,

  editing("pickOutcome", (call, { args, picked }) => outcomeScreen.open(call, [...args, picked])),

  editing("openNewOutcome", async (call, { args }) => {
    const { decision, address } = await decisionAt(call, args);
    const fields = outcomeFields(decision, BLANK).map((field) => ({
      ...field,
      required: field.key !== "guidance",
    }));
    await call.answer.ask({ id: idOf("saveNewOutcome", ...address), title: "New outcome", fields });
  }),

  editing("saveNewOutcome", async (call, { args, texts }) => {
    const typed = (key: keyof Outcome) => texts[key]?.trim() ?? "";
    const outcome = { name: typed("name"), meaning: typed("meaning"), guidance: typed("guidance") };
    const handles = await changeOutcomes(call, args, ({ outcomes }) => [...outcomes, outcome]);
    await outcomesPicker.open(call, args, { note: "Outcome added.", at: handles.at(-1) });
  }),

  editing("openOutcomeField", async (call, { args }) => {
    const { decision, outcome, name, outcomeAddress } = await outcomeAt(call, args);
    const field = fieldNamed(outcomeFields(decision, outcome), args[3]);
    const id = idOf("saveOutcomeField", ...outcomeAddress, field.key);
    await call.answer.ask({ id, title: name, fields: formFields(field) });
  }),

  editing("saveOutcomeField", async (call, input) => {
    const { args } = input;
    const { decision, position, address } = await outcomeAt(call, args);
    const fieldOf = (from: Decision) =>
      fieldNamed(outcomeFields(from, outcomeIn(from, args[2])), args[3]);
    const field = fieldOf(decision);
    const text = await readLongText(call, input, field);
    const handles = await changeOutcomes(call, args, (now) =>
      now.outcomes.map((one) => (outcomeHandle(one) === args[2] ? fieldOf(now).set(text) : one)),
    );
    const saved = [...address, handles[position - 1] ?? ""];
    await outcomeScreen.open(call, saved, `${bold(field.label)} is saved.`);
  }),

  editing("openOutcomeMove", async (call, { args }) => {
    const { decision, name, position, outcomeAddress } = await outcomeAt(call, args);
    const fields = [positionField(position, decision.outcomes.length)];
    await call.answer.ask({ id: idOf("saveOutcomeMove", ...outcomeAddress), title: name, fields });
  }),

  editing("saveOutcomeMove", async (call, { args, texts }) => {
    const position = readPosition(texts);
    const handles = await changeOutcomes(call, args, (now) =>
      movedTo(now.outcomes, outcomeIn(now, args[2]), position),
    );
    const at = handles[position - 1] ?? handles.at(-1);
    await outcomesPicker.open(call, args.slice(0, 2), { note: "Outcome moved.", at });
  }),

  editing("askRemoveOutcome", async (call, { args }) => {
    const { name, outcomeAddress: at } = await outcomeAt(call, args);
    const question = `Remove the outcome ${bold(name)} and its text for good?`;
    await confirm(call, question, "Remove", idOf("removeOutcome", ...at), pageOf("outcome", ...at));
  }),

  editing("removeOutcome", async (call, { args }) => {
    const { position, address } = await outcomeAt(call, args);
    const handles = await changeOutcomes(call, args, (now) =>
      now.outcomes.toSpliced(now.outcomes.indexOf(outcomeIn(now, args[2])), 1),
    );
    const at = handles[position - 1] ?? handles.at(-1);
    await outcomesPicker.open(call, address, { note: "Outcome removed.", at });
  }),
];
