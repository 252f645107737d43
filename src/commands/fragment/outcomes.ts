import { button, buttons } from "../../bot/components.ts";
import { bold } from "../../bot/markdown.ts";
import { oneLine } from "../../lib/text.ts";
import { editFragment } from "../../servers/library/authoring.ts";
import type { Fragment } from "../../story/fragments/fragment.ts";
import { movedTo } from "../../story/fragments/lists.ts";
import {
  type Decision,
  type Outcome,
  QUESTIONS,
  withOutcomes,
} from "../../story/fragments/types/decision.ts";
import type { Call, Context } from "../kit/call.ts";
import { confirm } from "../kit/confirm.ts";
import { readLongText } from "../kit/long-text.ts";
import { entrySelect, picker } from "../kit/picker.ts";
import { screen } from "../kit/screen.ts";
import {
  fieldNamed,
  formFields,
  noLongerApplies,
  outcomeName,
  outcomeSettings,
  positionField,
  readPosition,
} from "./fields.ts";
import { editAction, FRAGMENT_ACTIONS, findFragment, idFor, pageId, shortHash } from "./ids.ts";
import { textBlock } from "./panel.ts";
import { shortLabel } from "./wording.ts";

const INTROS: Record<Decision["question"], string> = {
  noul: "Pick an answer to say what it means, and what the story does then.",
  choice: "The earlier option wins a tie. Under “First option gates”, the first is the gate.",
  score: "The lowest level comes first.",
};

/** Identifies an outcome. Its meaning is included, since a level's name changes as levels move. */
const outcomeHash = ({ name, meaning }: Outcome) => shortHash(`${name}\n${meaning}`);

const asDecision = (fragment: Fragment): Decision =>
  fragment.type === "decision" ? fragment : noLongerApplies();

const outcomeIn = ({ outcomes }: Decision, hash = ""): Outcome =>
  outcomes.find((outcome) => outcomeHash(outcome) === hash) ?? noLongerApplies();

async function findDecision(context: Context, args: readonly string[]) {
  const found = await findFragment(context, args);
  return { ...found, decision: asDecision(found.fragment) };
}

async function findOutcome(context: Context, args: readonly string[]) {
  const found = await findDecision(context, args);
  const outcome = outcomeIn(found.decision, args[2]);
  return {
    ...found,
    outcome,
    name: oneLine(outcomeName(found.decision, outcome)),
    position: found.decision.outcomes.indexOf(outcome) + 1,
    at: [...found.ref, outcomeHash(outcome)],
  };
}

const outcomesPicker = picker({
  name: FRAGMENT_ACTIONS.outcomes,
  access: "author",
  async list(call, args) {
    const { decision, ref } = await findDecision(call, args);
    const { question, outcomes } = decision;
    const hasRoom = outcomes.length < QUESTIONS[question].mostOutcomes;
    return {
      title: `${shortLabel(decision)}: outcomes (${outcomes.length})`,
      intro: INTROS[question],
      entries: outcomes.map((outcome) => ({
        value: outcomeHash(outcome),
        label: outcomeName(decision, outcome),
        detail: outcome.meaning,
      })),
      rows: (shown) => [
        ...entrySelect("Edit an outcome", idFor("pickOutcome", ...ref), shown),
        ...buttons(
          hasRoom && button("Add an outcome", idFor("openNewOutcome", ...ref), "primary"),
          button("Back to the decision", pageId("panel", ...ref)),
        ),
      ],
    };
  },
});

const outcomeScreen = screen({
  name: FRAGMENT_ACTIONS.outcome,
  access: "author",
  async layout(call, args) {
    const { decision, outcome, name, position, ref, at } = await findOutcome(call, args);
    const fields = outcomeSettings(decision, outcome);
    const count = decision.outcomes.length;
    return {
      title: `${shortLabel(decision)}: ${name}`,
      blocks: [`Outcome ${position} of ${count}`, ...fields.map(textBlock)],
      rows: [
        ...buttons(
          ...fields.map(({ key, label }) => button(label, idFor("openOutcomeField", ...at, key))),
        ),
        ...buttons(
          decision.question !== "noul" && button("Move", idFor("openOutcomeMove", ...at)),
          count > 2 && button("Remove", idFor("askRemoveOutcome", ...at), "danger"),
          button("All outcomes", pageId("outcomes", ...ref)),
        ),
      ],
    };
  },
});

const BLANK: Outcome = { name: "", meaning: "", guidance: "" };

/** Saves a decision's new outcomes, and resolves to their hashes. */
async function changeOutcomes(
  call: Call,
  args: readonly string[],
  change: (decision: Decision) => Outcome[],
): Promise<string[]> {
  const { location, key } = await findDecision(call, args);
  const saved = await editFragment(location, key, (now) =>
    withOutcomes(asDecision(now), change(asDecision(now))),
  );
  return asDecision(saved).outcomes.map(outcomeHash);
}

export const outcomeActions = [
  outcomesPicker,
  outcomeScreen,
  outcomeScreen.pickAction(FRAGMENT_ACTIONS.pickOutcome),

  editAction("openNewOutcome", async (call, { args }) => {
    const { decision, ref } = await findDecision(call, args);
    const fields = outcomeSettings(decision, BLANK).map((field) => ({
      ...field,
      required: field.key !== "guidance",
    }));
    await call.answer.ask({ id: idFor("saveNewOutcome", ...ref), title: "New outcome", fields });
  }),

  editAction("saveNewOutcome", async (call, { args, texts }) => {
    const typed = (key: keyof Outcome) => texts[key]?.trim() ?? "";
    const outcome = { name: typed("name"), meaning: typed("meaning"), guidance: typed("guidance") };
    const hashes = await changeOutcomes(call, args, ({ outcomes }) => [...outcomes, outcome]);
    await outcomesPicker.open(call, args, { note: "Outcome added.", at: hashes.at(-1) });
  }),

  editAction("openOutcomeField", async (call, { args }) => {
    const { decision, outcome, name, at } = await findOutcome(call, args);
    const field = fieldNamed(outcomeSettings(decision, outcome), args[3]);
    const id = idFor("saveOutcomeField", ...at, field.key);
    await call.answer.ask({ id, title: name, fields: formFields(field) });
  }),

  editAction("saveOutcomeField", async (call, input) => {
    const { args } = input;
    const { decision, position, ref } = await findOutcome(call, args);
    const fieldIn = (from: Decision) =>
      fieldNamed(outcomeSettings(from, outcomeIn(from, args[2])), args[3]);
    const field = fieldIn(decision);
    const text = await readLongText(call, input, field);
    const hashes = await changeOutcomes(call, args, (now) =>
      now.outcomes.map((one) => (outcomeHash(one) === args[2] ? fieldIn(now).set(text) : one)),
    );
    const saved = [...ref, hashes[position - 1] ?? ""];
    await outcomeScreen.open(call, saved, `${bold(field.label)} is saved.`);
  }),

  editAction("openOutcomeMove", async (call, { args }) => {
    const { decision, name, position, at } = await findOutcome(call, args);
    const fields = [positionField(position, decision.outcomes.length)];
    await call.answer.ask({ id: idFor("saveOutcomeMove", ...at), title: name, fields });
  }),

  editAction("saveOutcomeMove", async (call, { args, texts }) => {
    const position = readPosition(texts);
    const hashes = await changeOutcomes(call, args, (now) =>
      movedTo(now.outcomes, outcomeIn(now, args[2]), position),
    );
    const at = hashes[position - 1] ?? hashes.at(-1);
    await outcomesPicker.open(call, args.slice(0, 2), { note: "Outcome moved.", at });
  }),

  editAction("askRemoveOutcome", async (call, { args }) => {
    const { name, at } = await findOutcome(call, args);
    const question = `Remove the outcome ${bold(name)} and its text for good?`;
    await confirm(
      call,
      question,
      "Remove",
      idFor("removeOutcome", ...at),
      pageId("outcome", ...at),
    );
  }),

  editAction("removeOutcome", async (call, { args }) => {
    const { position, ref } = await findOutcome(call, args);
    const hashes = await changeOutcomes(call, args, (now) =>
      now.outcomes.toSpliced(now.outcomes.indexOf(outcomeIn(now, args[2])), 1),
    );
    const at = hashes[position - 1] ?? hashes.at(-1);
    await outcomesPicker.open(call, ref, { note: "Outcome removed.", at });
  }),
];
