import { button, buttons } from "../../bot/components.ts";
import { oneLine } from "../../lib/text.ts";
import type { Decision, Fragment, Outcome } from "../../story/fragments/fragment.ts";
import { QUESTIONS } from "../../story/fragments/rules.ts";
import type { Context } from "../kit/call.ts";
import { menu, picker } from "../kit/picker.ts";
import { screen } from "../kit/screen.ts";
import { ACTIONS, fragmentAt, handleFor, idOf, pageOf } from "./address.ts";
import { noLongerApplies } from "./field.ts";
import { outcomeFields, outcomeName } from "./fields.ts";
import { textBlock } from "./panel.ts";
import { shortLabel } from "./wording.ts";

const INTROS: Record<Decision["question"], string> = {
  noul: "Pick an answer to say what it means, and what the story does then.",
  choice: "The earlier option wins a tie. Under “First option gates”, the first is the gate.",
  score: "The lowest level comes first.",
};

/** A level's name changes as levels move, so its meaning too is part of its address. */
export const outcomeHandle = ({ name, meaning }: Outcome) => handleFor(`${name}\n${meaning}`);

export const asDecision = (fragment: Fragment): Decision =>
  fragment.type === "decision" ? fragment : noLongerApplies();

export const outcomeIn = ({ outcomes }: Decision, handle = ""): Outcome =>
  outcomes.find((outcome) => outcomeHandle(outcome) === handle) ?? noLongerApplies();

export async function decisionAt(context: Context, args: readonly string[]) {
  const found = await fragmentAt(context, args);
  return { ...found, decision: asDecision(found.fragment) };
}

export async function outcomeAt(context: Context, args: readonly string[]) {
  const found = await decisionAt(context, args);
  const outcome = outcomeIn(found.decision, args[2]);
  return {
    ...found,
    outcome,
    name: oneLine(outcomeName(found.decision, outcome)),
    position: found.decision.outcomes.indexOf(outcome) + 1,
    outcomeAddress: [...found.address, outcomeHandle(outcome)],
  };
}

export const outcomesPicker = picker({
  name: ACTIONS.outcomes,
  access: "author",
  async list(call, args) {
    const { decision, address } = await decisionAt(call, args);
    const { question, outcomes } = decision;
    const hasRoom = outcomes.length < QUESTIONS[question].mostOutcomes;
    return {
      title: `${shortLabel(decision)}: outcomes (${outcomes.length})`,
      intro: INTROS[question],
      entries: outcomes.map((outcome) => ({
        value: outcomeHandle(outcome),
        label: outcomeName(decision, outcome),
        detail: outcome.meaning,
      })),
      rows: (shown) => [
        ...menu("Edit an outcome", idOf("pickOutcome", ...address), shown),
        ...buttons(
          hasRoom &&
            button("Add an outcome", idOf("openNewOutcome", ...address), { style: "primary" }),
          button("Back to the decision", pageOf("panel", ...address)),
        ),
      ],
    };
  },
});

export const outcomeScreen = screen({
  name: ACTIONS.outcome,
  access: "author",
  async layout(call, args) {
    const {
      decision,
      outcome,
      name,
      position,
      address,
      outcomeAddress: at,
    } = await outcomeAt(call, args);
    const fields = outcomeFields(decision, outcome);
    const count = decision.outcomes.length;
    return {
      title: `${shortLabel(decision)}: ${name}`,
      blocks: [`Outcome ${position} of ${count}`, ...fields.map(textBlock)],
      rows: [
        ...buttons(
          ...fields.map(({ key, label }) => button(label, idOf("openOutcomeField", ...at, key))),
        ),
        ...buttons(
          decision.question !== "noul" && button("Move", idOf("openOutcomeMove", ...at)),
          count > 2 && button("Remove", idOf("askRemoveOutcome", ...at), { style: "danger" }),
          button("All outcomes", pageOf("outcomes", ...address)),
        ),
      ],
    };
  },
});
