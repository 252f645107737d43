import type { ChatModel, ChatRequest } from "../models/model.ts";
import { prefixOf } from "./prefix.ts";
import { buildPrompt } from "./prompt/build.ts";
import type { Models, Snapshot } from "./snapshot.ts";

/** As much of a coming call as is known, for the model's server to read ahead. */
export interface UpcomingCall {
  model: ChatModel;
  request: ChatRequest;
}

export interface UpcomingCalls {
  /** The next exchange's calls on the prefix that the scene shares: the first one for each model. */
  shared: UpcomingCall[];
  /** For each speaker with a private sheet, the Writer's call on a prefix of their own. */
  own: UpcomingCall[];
}

/** What is known of the next exchange's calls. The snapshot's history may end with the open round. */
export async function upcomingCalls(snapshot: Snapshot, models: Models): Promise<UpcomingCalls> {
  const call = { asked: "writer", sections: { task: "Wait." } } as const;
  const { request } = buildPrompt(prefixOf(snapshot), call, models);
  return { shared: [{ model: models.writer, request }], own: [] };
}
