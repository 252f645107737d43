import type { Feature } from "../kit/declare.ts";
import { currentPersona } from "./current.ts";
import { personaImportCommand } from "./import.ts";
import { personaLibrary } from "./saved.ts";

export const personaFeature: Feature = {
  groups: { persona: "Choose who you play" },
  commands: [...currentPersona.commands, ...personaLibrary.commands, personaImportCommand],
  actions: [...currentPersona.actions, ...personaLibrary.actions],
};
