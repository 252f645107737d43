import type { View } from "../../bot/interactions/answer.ts";
import { block, literal } from "../../bot/markdown.ts";
import { GATE_TOOL_NAME } from "../../pipeline/editor/gate.ts";
import { type FragmentTest, runFragmentTest } from "../../scenes/actions/try-fragment.ts";
import type { FragmentLocation } from "../../servers/library/authoring.ts";
import { characterById } from "../../servers/library/characters.ts";
import type { CastMember } from "../../story/cast.ts";
import {
  answerBlock,
  directionBlock,
  editBlocks,
  gateBlock,
  problemsBlock,
  stateBlock,
  stepsBlock,
} from "../inspector/blocks.ts";
import { rulingBlocks } from "../inspector/decisions.ts";
import type { CallUsing } from "../kit/call.ts";
import { action, command } from "../kit/declare.ts";
import { embed } from "../kit/embed.ts";
import { optional, text } from "../kit/options.ts";
import { paginate } from "../kit/paging.ts";
import { FRAGMENT_ACTIONS, findFragment } from "./ids.ts";
import { anyFragment } from "./options.ts";
import { boldLabel } from "./wording.ts";

export const TEST_SERVICES = ["channelSync", "ports", "closing", "forgetter"] as const;
export type TestCall = CallUsing<(typeof TEST_SERVICES)[number]>;

/** Runs a fragment, and lays out what it did. */
export async function testView(
  call: TestCall,
  test: Pick<FragmentTest, "fragment" | "sample" | "orBuiltIn">,
): Promise<Required<Pick<View, "embeds" | "files">>> {
  const { record, changes, reply, builtIn } = await runFragmentTest(call, { ...call, ...test });
  const edited = record.steps.some(({ edits }) => edits?.length);
  const results = [
    ...rulingBlocks(record),
    directionBlock(record, literal),
    stateBlock(record, changes, literal),
    ...record.steps.flatMap((step) =>
      step.tool === GATE_TOOL_NAME ? [gateBlock(step), answerBlock(step)] : editBlocks(step),
    ),
    block("The reply", edited ? literal(reply?.text ?? "") : ""),
    ...(reply?.feedback ?? []).map(({ heading, text }) => block(heading, literal(text))),
    problemsBlock(record),
  ].filter(Boolean);
  const pages = paginate([
    block("With no story here, it ran on a sample", literal(builtIn.join("\n"))),
    ...(results.length > 0 ? results : ["It had nothing to add this time."]),
    stepsBlock(record),
  ]);
  const more = pages.length > 1;
  const footer = `Nothing was saved.${more ? " The file has the whole result." : ""}`;
  return {
    embeds: [embed(`Test of ${test.fragment.label}`, pages[0], footer)],
    files: more ? [{ name: "test.md", text: pages.join("\n\n") }] : [],
  };
}

export const testFragmentCommand = command({
  name: "fragment test",
  description: "Run one fragment on sample text or this scene, and change nothing",
  access: "author",
  uses: TEST_SERVICES,
  options: {
    fragment: anyFragment("Which fragment. It need not be on"),
    text: optional(text("A player's message, or for an edit the reply to work on", 4000)),
  },
  async run(call, { fragment, text: sample }) {
    await call.answer.tell(await testView(call, { fragment, sample }));
  },
});

/** The character whose card holds a list of fragments, if it is not the server's list. */
async function ownerOf(location: FragmentLocation): Promise<CastMember | undefined> {
  if (!location.characterId) return undefined;
  const { id, card } = await characterById(location, location.characterId);
  return { id, name: card.name, card, sheet: card.description, muted: false, out: false };
}

export const testFragmentAction = action({
  name: FRAGMENT_ACTIONS.test,
  access: "author",
  uses: TEST_SERVICES,
  async run(call, { args }) {
    const found = await findFragment(call, args);
    const fragment = { ...found.fragment, owner: await ownerOf(found.location) };
    await call.answer.tell(`Testing ${boldLabel(fragment)}…`);
    await call.answer.show(await testView(call, { fragment, orBuiltIn: true }));
  },
});
