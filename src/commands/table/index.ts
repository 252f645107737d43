import type { Feature } from "../kit/declare.ts";
import { narrateCommand } from "./narrate.ts";
import { notifyCommand } from "./notify.ts";
import { playersCommand, playersScreen } from "./players.ts";
import { missedScreen, recapCommand } from "./recap.ts";
import { rollCommand } from "./roll.ts";
import { goCommand, leaveCommand, passCommand } from "./rounds.ts";
import { translateMessage } from "./translate.ts";
import { whisperCommand } from "./whisper.ts";
import { xCardCommand, xCardMessage } from "./x-card.ts";

export const tableFeature: Feature = {
  commands: [
    rollCommand,
    whisperCommand,
    recapCommand,
    passCommand,
    goCommand,
    leaveCommand,
    notifyCommand,
    xCardCommand,
    narrateCommand,
    playersCommand,
  ],
  messageCommands: [xCardMessage, translateMessage],
  actions: [playersScreen, missedScreen],
};
