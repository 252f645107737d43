import { loadDiscordJsWithClock } from "./discord/client/waits.ts";

loadDiscordJsWithClock();
