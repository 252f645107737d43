import { button, buttons } from "../bot/components.ts";
import { block, literal } from "../bot/markdown.ts";
import { counted } from "../lib/text.ts";
import { ROLES } from "../models/roles/index.ts";
import { USAGE_KEPT_DAYS } from "../servers/limits/usage.ts";
import { campaignOf } from "../story/campaign.ts";
import { MODEL_ROLES } from "../story/endpoints.ts";
import { GRACE_DAYS } from "../story/erasure.ts";
import { mentionOwners } from "../story/owners.ts";
import { SETUP_SCENE } from "../story/server.ts";
import { TRACE_RETENTION } from "../story/trace.ts";
import { exportMine, exportRestOfServer, serverExportCommand } from "./data-export.ts";
import type { Call } from "./kit/call.ts";
import { confirm } from "./kit/confirm.ts";
import { action, command, type Feature } from "./kit/declare.ts";
import { embed } from "./kit/embed.ts";

const STORED = `What you write in a scene while it is playing, with your Discord id, the name you play under, and the names and links of attachments. Your personas, rolls, whispers and pins, and the tokens you use. What the models make of it: replies, state, summaries, vectors for searching and the Inspector's records. Other channels and out-of-character messages are not stored.
Whoever runs this bot can read all of it: Troupe does not encrypt it. A scene's owner and co-owners can read whispers and secret rolls, and managers can export the rest.`;

const IN_A_CAMPAIGN =
  "This scene is part of a campaign, so what you write here can come up in its other scenes, wherever every reader can also read this channel.";

const KEPT = `Stories, personas, whispers and pins stay until you or a manager erase them, or for ${GRACE_DAYS} days after the bot is removed from this server. Prompts stay for a scene's last ${TRACE_RETENTION} exchanges, and token counts for ${USAGE_KEPT_DAYS} days.`;

const STAYS =
  "What characters wrote in answer stays, even where it names or quotes you. So do other players' messages and typed pins, the story's shared state, and what you wrote for the server: characters, lore, premises and narration. Your posts stay in Discord until you delete them.";

function recipients({ modelProvider, server }: Call): string {
  const lines = MODEL_ROLES.flatMap((role) => {
    const source = modelProvider.sourceOf(server, role, SETUP_SCENE);
    if (!source) return [];
    const host = literal(new URL(source.endpoint.url).hostname);
    const only =
      role === "embedding" ? ". It gets the story and searches of it, but no whispers" : "";
    return `- ${ROLES[role].title}: ${host}, chosen by ${source.own ? "this server" : "the host"}${only}`;
  });
  if (lines.length === 0) return "Nowhere: this server has no model.";
  const images = server.settings.images ? " Attached images go to the Writer." : "";
  const intro = `The story, personas, whispers and pins go to these models, under their own terms.${images}`;
  return [intro, ...lines].join("\n");
}

const eraseMine = action({
  name: "privacy-erase-confirmed",
  access: "anyone",
  uses: ["eraser"],
  async run({ eraser, serverId, actor, id, answer }) {
    const unreadable = await eraser.eraseMember(serverId, actor.id, id);
    const outcome =
      unreadable > 0
        ? `Your data on this server is erased, except for anything in ${counted(unreadable, "damaged record")}. Ask the host to repair the database, and then erase again.`
        : "Your data on this server is erased.";
    await answer.show(`${outcome} ${STAYS}`);
  },
});

const askToEraseMine = action({
  name: "privacy-erase",
  access: "anyone",
  run: (call) =>
    confirm(
      call,
      `Erase your lines on every branch, your personas, your whispers, your pins and your own state on this server? Summaries and prompts that held them go too, a reply being written in your scenes is stopped, scenes and campaigns that you own pass to nobody, and you stop being a co-owner. It cannot be undone.\n\n${STAYS}`,
      "Erase for good",
      eraseMine.id(),
    ),
});

const privacy = command({
  name: "privacy",
  description: "See what is stored and where text is sent, and export or erase your own",
  access: "anyone",
  run(call) {
    const readers = call.scene ? ` Whispers here can be read by ${mentionOwners(call.scene)}.` : "";
    const campaign = call.scene && campaignOf(call.server, call.scene.id);
    const reach = campaign ? `\n${IN_A_CAMPAIGN}` : "";
    const description = [
      block("What is stored", STORED + readers + reach),
      block("For how long", KEPT),
      block("Where text is sent", recipients(call)),
    ].join("\n\n");
    return call.answer.tell({
      embeds: [embed("Privacy", description)],
      components: buttons(
        button("Export my data", exportMine.id()),
        button("Erase my data", askToEraseMine.id(), "danger"),
      ),
    });
  },
});

const eraseAll = action({
  name: "server-erase",
  access: "manager",
  uses: ["eraser"],
  async run({ eraser, serverId, answer }) {
    await eraser.eraseServer(serverId);
    await answer.show("This server's data is erased. The next command starts afresh.");
  },
});

const askToEraseAll = command({
  name: "server erase",
  description: "Erase everything that Troupe holds for this server",
  access: "manager",
  run: (call) =>
    confirm(
      call,
      `Erase all that Troupe holds for this server: every scene, campaign, character, lorebook, fragment, persona, setting and key? Posts stay in Discord. It cannot be undone, so consider \`/server export\` first.`,
      "Erase everything",
      eraseAll.id(),
    ),
});

export const privacyFeature: Feature = {
  commands: [serverExportCommand, askToEraseAll, privacy],
  actions: [exportMine, exportRestOfServer, askToEraseMine, eraseMine, eraseAll],
};
