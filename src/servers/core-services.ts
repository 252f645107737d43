import type { Logger } from "pino";
import type { Clock } from "../lib/clock.ts";
import type { Tasks } from "../lib/tasks.ts";
import type { Store } from "../storage/store.ts";

/** What every service that works in the background is given. */
export interface CoreServices {
  store: Store;
  clock: Clock;
  tasks: Tasks;
  log: Logger;
}
