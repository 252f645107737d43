import type { Feature } from "../kit/declare.ts";
import { characterModelCommand } from "./character-model.ts";
import { limitsCommand } from "./limits.ts";
import { endpointActions, endpointCommand } from "./panel.ts";
import { usageCommand, usageScreen } from "./usage.ts";

export const endpointsFeature: Feature = {
  commands: [endpointCommand, limitsCommand, usageCommand, characterModelCommand],
  actions: [...endpointActions, usageScreen],
};
