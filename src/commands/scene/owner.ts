import { Refusal } from "../../lib/refusal.ts";
import { addCoOwner, handOver, removeCoOwner } from "../../scenes/actions/owners.ts";
import { command } from "../kit/declare.ts";
import { flag, optional, person } from "../kit/options.ts";
import { takeoverNotice } from "./announce.ts";

export const sceneOwnerCommand = command({
  name: "scene owner",
  description: "Hand this scene over or share it with a co-owner, or take it over as a manager",
  access: "ownerOrManager",
  options: {
    member: optional(person("The new owner, or the co-owner. Leave out for yourself")),
    share: optional(flag("True makes them a co-owner instead, and False takes that back")),
  },
  async run({ store, scene, actor, answer }, { member, share }) {
    const memberId = member?.id ?? actor.id;
    const [who, whom, isSelf] = [`<@${actor.id}>`, `<@${memberId}>`, memberId === actor.id];
    if (member?.bot) throw new Refusal("A bot cannot own a scene. Choose a person.");

    if (share === undefined) {
      await handOver(store, scene.id, actor, memberId);
      const handover = `-# ${who} handed this scene to ${whom}.`;
      await answer.announce(isSelf ? takeoverNotice(actor.id, scene) : handover);
    } else if (share) {
      await addCoOwner(store, scene.id, actor, memberId);
      await answer.announce(
        `-# ${who} made ${isSelf ? "themselves" : whom} a co-owner of this scene. Co-owners can read its whispers, earlier ones too.`,
      );
    } else {
      await removeCoOwner(store, scene.id, actor, memberId);
      await answer.announce(
        isSelf
          ? `-# ${who} stepped down as a co-owner of this scene.`
          : `-# ${who} took back ${whom}'s share of this scene.`,
      );
    }
  },
});
