import { campaignFeature } from "./campaign/index.ts";
import { castFeature } from "./cast.ts";
import { characterFeature } from "./character/index.ts";
import { endpointsFeature } from "./endpoints/index.ts";
import { feedbackFeature } from "./feedback.ts";
import { fragmentFeature } from "./fragment/index.ts";
import { helpFeature } from "./help/index.ts";
import { inspectorFeature } from "./inspector/index.ts";
import type { Feature } from "./kit/declare.ts";
import { loreFeature } from "./lore/index.ts";
import { memoryFeature } from "./memory/index.ts";
import { personaFeature } from "./persona/index.ts";
import { phrasesFeature } from "./phrases.ts";
import { privacyFeature } from "./privacy.ts";
import { replyFeature } from "./reply/index.ts";
import { sceneFeature } from "./scene/index.ts";
import { serverFeature } from "./server.ts";
import { setupFeature } from "./setup/index.ts";
import { stateFeature } from "./state/index.ts";
import { tableFeature } from "./table/index.ts";
import { initiativeFeature } from "./table/initiative.ts";

/** The features, in the order that `/help` lists them. */
const described = [
  personaFeature,
  tableFeature,
  sceneFeature,
  castFeature,
  campaignFeature,
  replyFeature,
  initiativeFeature,
  inspectorFeature,
  stateFeature,
  memoryFeature,
  characterFeature,
  loreFeature,
  fragmentFeature,
  setupFeature,
  serverFeature,
  endpointsFeature,
  phrasesFeature,
  feedbackFeature,
  privacyFeature,
];

export const features: readonly Feature[] = [...described, helpFeature(described)];
