// For `--import` or a set-up file: it must run before anything imports discord.js.
import { loadDiscordJsWithClock } from "./waits.ts";

loadDiscordJsWithClock();
