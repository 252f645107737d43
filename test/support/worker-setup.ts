import { loadRestWithClock } from "./discord/client/waits.ts";

loadRestWithClock();
