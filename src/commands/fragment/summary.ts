import { button, buttons } from "../../bot/components.ts";
import { block, literal } from "../../bot/markdown.ts";
import { oneLine, onOrOff } from "../../lib/text.ts";
import type { Fragment } from "../../story/fragments/fragment.ts";
import { isAboutAttempt } from "../../story/fragments/types/decision.ts";
import { screen } from "../kit/screen.ts";
import { FRAGMENT_ACTIONS, findFragment, idFor, pageId } from "./ids.ts";
import { mainFieldsOf } from "./main-fields.ts";
import { typeName } from "./wording.ts";

const WAY_OUT =
  "-# It does nothing in a round where nobody attempts this. For an answer in every round, choose **Question type: Yes/no** under **More**.";

/** What a fragment's main form holds, but for its label and whatever is empty. */
export const summaryBlocks = (fragment: Fragment): string[] =>
  mainFieldsOf(fragment)
    .filter(({ key }) => key !== "label")
    .map((field) => {
      const picked =
        field.kind === "choice" && field.options.find(({ value }) => value === field.value);
      return block(field.label, literal(picked ? picked.label : field.value));
    });

/** The short panel that follows the main form. More opens the whole one. */
export const summaryPanel = screen({
  name: FRAGMENT_ACTIONS.summary,
  access: "author",
  async layout(call, args) {
    const { fragment, ref } = await findFragment(call, args);
    return {
      title: oneLine(fragment.label),
      blocks: [
        `**${typeName(fragment)}** · ${onOrOff(fragment.enabled)}`,
        ...summaryBlocks(fragment),
        fragment.type === "decision" && isAboutAttempt(fragment) ? WAY_OUT : "",
      ],
      rows: buttons(
        button("Edit", idFor("openForm", ...ref), "primary"),
        button("Test", idFor("test", ...ref)),
        button("More", pageId("panel", ...ref)),
        button("All fragments", pageId("list", ref[0])),
      ),
    };
  },
});
