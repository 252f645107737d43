import { LRUCache } from "lru-cache";
import { cacheLimit } from "../../lib/at-most.ts";
import type { Server } from "../../story/server.ts";
import type { CoreServices } from "../core-services.ts";

/** The value of `ALLOWED_SERVERS`. Without one, the host's own servers are allowed. */
export type AllowedServersSetting = "all" | readonly string[] | undefined;

/** Asks Discord whether a server is the host's own. */
export type IsHostsServer = (serverId: string) => Promise<boolean>;

/** A server that has stored nothing is known by its id alone. */
type KnownOfServer = Pick<Server, "id"> & Partial<Server>;

/** How long Discord's answer stands. */
const STANDS_MS = 600_000;

/** The same, for a server that is left without a Writer, where someone may be putting that right. */
const STANDS_WITHOUT_WRITER_MS = 5000;

/** Which servers may use the host's models. A server that Discord has not answered for may not. */
export class AllowedServers {
  readonly #services: CoreServices;
  readonly #setting: AllowedServersSetting;
  readonly #isHosts: IsHostsServer;
  /** By server: Discord's last answer. */
  readonly #answers = new LRUCache<string, { isHosts: boolean; at: number }>(cacheLimit(100_000));
  /** By server: the question that is on its way to Discord. */
  readonly #asking = new Map<string, Promise<void>>();

  constructor(services: CoreServices, setting: AllowedServersSetting, isHosts: IsHostsServer) {
    this.#services = services;
    this.#setting = setting;
    this.#isHosts = isHosts;
  }

  /** Goes by what is known, so call `refresh` first. */
  has({ id, hadScenesBeforeUpgrade }: KnownOfServer): boolean {
    if (this.#setting) return this.#setting === "all" || this.#setting.includes(id);
    return hadScenesBeforeUpgrade === true || this.#answers.get(id)?.isHosts === true;
  }

  /** Asks Discord again if its answer is old. A server that can play on that answer does not wait. */
  async refresh(server: KnownOfServer): Promise<void> {
    const { id } = server;
    if (this.#setting || server.hadScenesBeforeUpgrade) return;
    const last = this.#answers.get(id);
    const canPlay = last && (last.isHosts || server.endpoints?.writer);
    const stands = canPlay ? STANDS_MS : STANDS_WITHOUT_WRITER_MS;
    if (last && this.#services.clock.now() - last.at < stands) return;
    const asking = this.#asking.get(id) ?? this.#ask(id).finally(() => this.#asking.delete(id));
    this.#asking.set(id, asking);
    if (!canPlay) await asking;
  }

  /** If Discord fails to answer, its last answer stands. */
  #ask(serverId: string): Promise<void> {
    const { tasks, clock, log } = this.#services;
    return tasks.run("ask Discord whose a server is", async () => {
      const isHosts = await this.#isHosts(serverId);
      if (!isHosts && this.#answers.get(serverId)?.isHosts !== false) {
        const advice = "To let it, list it in ALLOWED_SERVERS with all others that may.";
        log.info(
          { server: serverId },
          `A server is not yours, so cannot use your models. ${advice}`,
        );
      }
      this.#answers.set(serverId, { isHosts, at: clock.now() });
    });
  }
}
