import { isDeepStrictEqual } from "node:util";
import type { CoreServices } from "../../servers/core-services.ts";
import { serverOf } from "../../servers/library/servers.ts";
import { unlessUnreadable } from "../../storage/records.ts";
import { campaignOf } from "../../story/campaign.ts";
import type { Scene } from "../../story/scene.ts";
import type { StoryReading } from "./reading.ts";

const TASK = "check what other scenes have read";

interface Followed {
  serverId: string;
  /** The campaign's other scenes when the reading began. */
  sceneIds: readonly string[];
}

/** Outdates the readings that may hold something of another scene, once that must no longer be sent. */
export class CampaignReadings {
  readonly #services: CoreServices;
  readonly #followed = new Map<StoryReading, Followed>();

  constructor(services: CoreServices) {
    this.#services = services;
  }

  /** Resolves with the ids of the campaign's other scenes, whether or not they may reach this one. */
  async add(reading: StoryReading, serverId: string): Promise<readonly string[]> {
    const sceneIds = await this.#othersOf(reading, serverId);
    this.#followed.set(reading, { serverId, sceneIds });
    return sceneIds;
  }

  delete(reading: StoryReading): void {
    this.#followed.delete(reading);
  }

  /** Words have gone from a scene, or its branch has lost messages. Playing on there changes nothing. */
  sceneChanged(scene: Scene, before: Scene): void {
    const { store, tasks } = this.#services;
    const readings = this.#readingsOf(scene.id);
    if (readings.length === 0) return;
    const hasLostWords = (scene.gone?.length ?? 0) > (before.gone?.length ?? 0);
    if (hasLostWords || scene.channelId !== before.channelId) outdate(readings);
    else if (scene.head !== before.head) {
      void tasks.run(TASK, async () => {
        const tree = store.tree(scene.id);
        const moved = await tree.between(before.head, scene.head).catch(unlessUnreadable);
        if (moved?.fork !== before.head) outdate(readings);
      });
    }
  }

  erasing(sceneId: string): void {
    outdate(this.#readingsOf(sceneId));
  }

  /** A scene may have joined a campaign, or left one. */
  serverChanged(serverId: string): void {
    for (const [reading, followed] of this.#followed) {
      if (followed.serverId !== serverId) continue;
      void this.#services.tasks.run(TASK, async () => {
        const now = await this.#othersOf(reading, serverId);
        if (!isDeepStrictEqual(now, followed.sceneIds)) outdate([reading]);
      });
    }
  }

  /** A channel may have turned private. */
  audiencesChanged(serverId: string): void {
    outdate(this.#readingsWhere((it) => it.serverId === serverId && it.sceneIds.length > 0));
  }

  async #othersOf({ sceneId }: StoryReading, serverId: string): Promise<string[]> {
    const campaign = campaignOf(await serverOf(this.#services.store, serverId), sceneId);
    return campaign?.sceneIds.filter((id) => id !== sceneId) ?? [];
  }

  #readingsOf(sceneId: string): StoryReading[] {
    return this.#readingsWhere(({ sceneIds }) => sceneIds.includes(sceneId));
  }

  #readingsWhere(test: (followed: Followed) => boolean): StoryReading[] {
    return [...this.#followed].flatMap(([reading, followed]) => (test(followed) ? reading : []));
  }
}

function outdate(readings: readonly StoryReading[]): void {
  for (const reading of readings) reading.outdate([]);
}
