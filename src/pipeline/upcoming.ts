import type { ChatModel, ChatRequest } from "../models/model.ts";
import type { CastMember } from "../story/cast.ts";
import { willDirect } from "./director/direct.ts";
import { fallbackSpeakers, fixedSpeakers } from "./director/plan.ts";
import { roomForEditing } from "./editor/edit.ts";
import { findLore } from "./lore.ts";
import { prefixOf } from "./prefix.ts";
import { buildPrompt, type PromptCall } from "./prompt/build.ts";
import { sheetsAreShared } from "./prompt/sheets.ts";
import { sharedNotes } from "./shared-notes.ts";
import type { Models, Snapshot } from "./snapshot.ts";
import { callOnSharedPrefix, withOwnPrefix } from "./writer/call.ts";
import { closingTask, writerNotes } from "./writer/task.ts";

/** As much of a coming call as is known, for the model's server to read ahead. */
export interface UpcomingCall {
  model: ChatModel;
  request: ChatRequest;
}

export interface UpcomingCalls {
  /** The next exchange's calls on the prefix that the scene shares, in the order that they are made. */
  shared: UpcomingCall[];
  /** For each speaker with a private sheet, the Writer's call on a prefix of their own. */
  own: UpcomingCall[];
}

/** The Director's task depends on the whole round, but a last message may not be empty. */
const NO_TASK = { task: "Wait." };

const ROUND = { kind: "round" } as const;

/** What is known of the next exchange's calls. The snapshot's history may end with the open round. */
export async function upcomingCalls(snapshot: Snapshot, models: Models): Promise<UpcomingCalls> {
  const { lore } = await findLore(snapshot, { origin: 0, turn: 0 }, models);
  const context = { snapshot, models, lore, prefix: prefixOf(snapshot) };
  const upcoming = (model: ChatModel, call: PromptCall): UpcomingCall[] => {
    const { request, excess } = buildPrompt(context.prefix, call, models);
    return excess > 0 ? [] : [{ model, request }];
  };
  const edits = roomForEditing(snapshot, models.context);
  const writing = (member: CastMember) => {
    const notes = writerNotes(context, member, snapshot.state);
    return callOnSharedPrefix(context, member, {
      ...notes,
      task: closingTask(snapshot, member),
      edits,
    });
  };

  const directing = { ...sharedNotes(context, snapshot.state), ...NO_TASK };
  const director = willDirect(snapshot)
    ? upcoming(models.agent, { asked: "agent", sections: directing })
    : [];
  const [likeliest] = (fixedSpeakers(snapshot, ROUND) ?? fallbackSpeakers(snapshot, ROUND)).plan;
  const writer = snapshot.cast
    .filter(({ id }) => id === likeliest?.speakerId)
    .flatMap((member) => upcoming(models.writerFor(member.id), writing(member)));
  const own = snapshot.cast
    .filter(({ muted }) => !muted && !sheetsAreShared(snapshot))
    .flatMap((member) =>
      upcoming(models.writerFor(member.id), withOwnPrefix(context, member, writing(member))),
    );
  return { shared: [...director, ...writer], own };
}
