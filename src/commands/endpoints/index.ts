import type { Feature } from "../kit/declare.ts";
import { characterModelCommand } from "./character-model.ts";
import { limitsCommand, usageCommand, usageScreen } from "./limits.ts";
import { endpointActions, endpointCommand } from "./panel.ts";

export const endpointsFeature: Feature = {
  commands: [endpointCommand, limitsCommand, usageCommand, characterModelCommand],
  actions: [...endpointActions, usageScreen],
};
