import { button, buttons, type ComponentRow } from "../../bot/components.ts";
import { bold } from "../../bot/markdown.ts";
import { SETUPS, setupOf } from "../../content/setups/index.ts";
import type { Setup } from "../../content/setups/setup.ts";
import { Refusal } from "../../lib/refusal.ts";
import { lines } from "../../lib/text.ts";
import { openWithNarrator } from "../../scenes/actions/replies.ts";
import { type StartRequest, startScene } from "../../scenes/actions/start.ts";
import { latestReaching } from "../../scenes/campaign/linked.ts";
import { assertMayAddScenes } from "../../scenes/campaign/membership.ts";
import type { VisibleCampaign } from "../../scenes/campaign/visible.ts";
import { joinedNotice } from "../campaign/notices.ts";
import { ownCampaign } from "../campaign/options.ts";
import { noJudge } from "../judge-advice.ts";
import type { Call, CallUsing } from "../kit/call.ts";
import { action, command } from "../kit/declare.ts";
import { choice, optional } from "../kit/options.ts";
import { libraryCharacter } from "../named-options.ts";
import { announceScene, assertPlayable } from "./announce.ts";
import { titleAndPremise } from "./settings.ts";

export const SETUP_LIST = SETUPS.map(({ title, pitch }) => `- ${bold(title)}: ${pitch}`).join("\n");

const SETUP_IDS = SETUPS.map(({ id }) => id);
const pitchOf = (setup: string) => `${setupOf({ setup })?.pitch}: ${setupOf({ setup })?.title}`;

const OTHER_STORIES = `The scene is yours: write to begin, and see \`/help\` for running it. For another story, use \`/scene start setup:\` in a thread, or here after \`/scene end\`.\n${SETUP_LIST}`;

function briefingFor({ modelProvider, server }: Call, { id, briefing, withoutJudge }: Setup) {
  const judge = modelProvider.judgeSource(server, { setup: id });
  return lines(
    `${briefing} \`/scene fragments\` switches the decision, the state or the edit, for this scene alone.`,
    judge === "chat" &&
      "-# The chat model stands in as the Judge, with a short call for each question. A manager can stop that with `/server set judge:off`.",
    !judge && `-# ${noJudge({ modelProvider, server }, withoutJudge)}`,
    !server.settings.agent &&
      "-# With the Agent off, no state is updated and no edit runs. A manager can change that with `/server set agent:true`.",
  );
}

async function begin(
  call: CallUsing<"inbox" | "channelSync">,
  wanted: Omit<StartRequest, "serverId" | "channelId" | "owner" | "at"> & {
    campaign?: VisibleCampaign;
  },
) {
  const { setup, character, premise, campaign } = wanted;
  if (campaign) assertMayAddScenes(call.actor, campaign);
  assertPlayable(call.channel);
  const follows = setup
    ? undefined
    : await latestReaching(call.audiences, campaign?.scenes ?? [], call.channelId);
  const scene = await call.channelSync.holdWhile(call.channelId, async () => {
    const started = await startScene(call.store, {
      ...call,
      ...wanted,
      follows,
      owner: call.actor,
    });
    await announceScene(call, started);
    if (campaign) await call.answer.announce(joinedNotice(started, campaign.name));
    return started;
  });
  await openWithNarrator(call.store, call.exchanges, scene);
  if (setup) await call.answer.tell(briefingFor(call, setup));
  else if (follows && (follows.setup || Object.keys(follows.fragments).length > 0)) {
    await call.answer.tell(
      `This scene has the fragments of ${bold(follows.title)}, so that state can be carried here. \`/scene fragments\` switches them.`,
    );
  } else if (!character && !premise) await call.answer.tell(OTHER_STORIES);
}

export const sceneStartCommand = command({
  name: "scene start",
  description: "Start a scene in this channel, thread or forum post",
  access: "starter",
  uses: ["inbox", "channelSync"],
  options: {
    setup: optional(choice("A ready-made story, with its own cast", SETUP_IDS, pitchOf)),
    ...titleAndPremise,
    character: optional(
      libraryCharacter("Start with this character. A premise alone has the Narrator"),
    ),
    campaign: optional(ownCampaign("A campaign of yours, whose other scenes it is to remember")),
  },
  run: (call, options) => begin(call, { ...options, setup: setupOf(options) }),
});

export const startSetup = action({
  name: "setup-start",
  access: "starter",
  uses: ["inbox", "channelSync"],
  async run(call, { args: [id] }) {
    const setup = setupOf({ setup: id });
    if (!setup) throw new Refusal("There is no such set-up. See `/scene start setup:`.");
    await begin(call, { setup });
  },
});

export const setupButtons = (): ComponentRow[] =>
  buttons(...SETUPS.map(({ id, title }) => button(title, startSetup.id(id))));
