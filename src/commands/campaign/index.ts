import { Refusal } from "../../lib/refusal.ts";
import { changeServer, newId } from "../../servers/library/servers.ts";
import { command, type Feature } from "../kit/declare.ts";
import { text } from "../kit/options.ts";

const start = command({
  name: "campaign start",
  description: "Start a campaign, with this scene as its first",
  access: "owner",
  options: { name: text("What it is called", 100) },
  async run({ store, scene, actor, answer }, { name }) {
    const campaign = { id: newId(), name, ownerId: actor.id, sceneIds: [scene.id] };
    await changeServer(store, scene.serverId, (it) => ({
      ...it,
      campaigns: [...it.campaigns, campaign],
    }));
    await answer.tell("Started.");
  },
});

const join = command({
  name: "campaign join",
  description: "Make this scene part of a campaign",
  access: "owner",
  options: { campaign: text("Which campaign", 100) },
  async run({ store, scene, server, answer }, { campaign }) {
    if (!server.campaigns.some(({ name }) => name === campaign)) throw new Refusal("No such one.");
    await changeServer(store, scene.serverId, (now) => ({
      ...now,
      campaigns: now.campaigns.map((it) =>
        it.name === campaign ? { ...it, sceneIds: [...it.sceneIds, scene.id] } : it,
      ),
    }));
    await answer.tell("Joined.");
  },
});

const leave = command({
  name: "campaign leave",
  description: "Take this scene out of its campaign",
  access: "owner",
  async run({ store, scene, answer }) {
    await changeServer(store, scene.serverId, (now) => ({
      ...now,
      campaigns: now.campaigns.map((it) => ({
        ...it,
        sceneIds: it.sceneIds.filter((id) => id !== scene.id),
      })),
    }));
    await answer.tell("Left.");
  },
});

export const campaignFeature: Feature = {
  groups: { campaign: "Make several scenes one story" },
  commands: [start, join, leave],
};
