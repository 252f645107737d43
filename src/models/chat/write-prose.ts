import { BAD_GENERATION, blamesTools, EndpointError } from "../http/faults.ts";
import type { ChatRequest, Usage, WriteEvent } from "../model.ts";
import type { Chunk } from "./chunks.ts";
import { needsOneToolChoice } from "./dialects.ts";
import type { Profile } from "./profile.ts";
import { OnlyReasonedError } from "./reasoning.ts";
import type { ChatCall } from "./request-body.ts";
import { askStreamed } from "./send.ts";
import { ThinkFilter } from "./think-filter.ts";

/** Writing without tools loses the shared cache, so it takes more than one stray call. */
const STRAYS_TO_PAUSE = 2;

/** Whether the next request for prose is sent with its tools. */
export const writesWithTools = ({ readsTools, prose }: Profile, { tools }: ChatRequest): boolean =>
  tools.length > 0 && readsTools && !prose.toolsRefused && !prose.toolsBackoff.isSkipping;

/**
 * Streams prose. Tools are sent only to keep the cached prefix the same. An endpoint is:
 * - sent tools, at first. A reply that calls one is written again without them;
 * - paused, for some replies, after `STRAYS_TO_PAUSE` such replies in a row;
 * - never sent tools, once it has refused them and then answered without.
 */
export async function* writeProse(
  profile: Profile,
  request: ChatRequest,
  signal: AbortSignal,
): AsyncGenerator<WriteEvent> {
  const withTools = writesWithTools(profile, request);
  // This counts the reply toward the end of a pause, if there is one.
  if (request.tools.length > 0) profile.prose.toolsBackoff.skips();
  const outcome = withTools ? yield* tryWithTools(profile, request, signal) : undefined;
  if (outcome === "written") return;

  const ask = { request, withTools: false };
  for await (const event of streamProse(profile, ask, signal)) {
    profile.prose.toolsRefused ||= outcome === "refused";
    yield event;
  }
}

async function* tryWithTools(
  profile: Profile,
  request: ChatRequest,
  signal: AbortSignal,
): AsyncGenerator<WriteEvent, "written" | "refused" | "strayed"> {
  const tool_choice = needsOneToolChoice(profile) ? "auto" : "none";
  const ask = { request, withTools: true, fields: { tool_choice } };
  let shown = false;
  try {
    for await (const event of streamProse(profile, ask, signal)) {
      profile.prose.toolsAccepted = true;
      if (event.type === "done") {
        if (event.calledTool) return yield* noteStrayCall(profile, shown);
        profile.prose.strayCalls = 0;
        profile.prose.toolsBackoff.reset();
      }
      shown = event.type === "text";
      yield event;
    }
    return "written";
  } catch (error) {
    if (!shown && blamesTools(error, profile.prose.toolsAccepted)) return "refused";
    if (!(error instanceof EndpointError && error.mentions(BAD_GENERATION))) throw error;
    return yield* noteStrayCall(profile, shown);
  }
}

function* noteStrayCall({ prose }: Profile, shown: boolean): Generator<WriteEvent, "strayed"> {
  if (++prose.strayCalls >= STRAYS_TO_PAUSE) prose.toolsBackoff.begin();
  if (shown) yield { type: "discard" };
  return "strayed";
}

function streamProse(profile: Profile, ask: ChatCall, signal: AbortSignal) {
  const start = startOf(profile, ask.request);
  return askStreamed(profile, { ...ask, ...start }, signal, (chunks) =>
    readProse(profile, withStart(start.givenStart, chunks), ask.request),
  );
}

/** How the answer is held to the request's `startsWith`, if at all. */
function startOf(
  { reasoning, prose, facts }: Profile,
  { startsWith }: ChatRequest,
): Pick<ChatCall, "forcedStart" | "givenStart"> {
  // A model that reasons must be free to begin with that, so one whole answer has to show that it does not.
  if (reasoning.seen || prose.omitsOpener !== false) return {};
  return facts.continuesReply ? { givenStart: startsWith } : { forcedStart: startsWith };
}

/** The chunks with `start` before their first text, as if the model had written it. */
async function* withStart(start: string | undefined, chunks: AsyncIterable<Chunk>) {
  let unsent = start ?? "";
  for await (const chunk of chunks) {
    yield chunk.text ? { ...chunk, text: unsent + chunk.text } : chunk;
    if (chunk.text) unsent = "";
  }
}

/** Has two states: `holding` text that a closing tag may yet show to be reasoning, and streaming. */
async function* readProse(
  { prose }: Profile,
  chunks: AsyncIterable<Chunk>,
  { tools }: ChatRequest,
): AsyncGenerator<WriteEvent> {
  const filter = new ThinkFilter(tools);
  const { omitsOpener } = prose;
  const usage: Usage = {};
  let holding = omitsOpener !== false;
  let cutShort = false;
  let held = "";
  const endedByCall = { type: "done", usage, cutShort: false, calledTool: true } as const;
  for await (const chunk of chunks) {
    for (const event of filter.push(chunk.text)) {
      if (!holding) yield event;
      else held = event.type === "text" ? held + event.text : "";
    }
    if (filter.calledTool || chunk.calls.length > 0) return yield endedByCall;
    if (filter.openerWasMissing) prose.omitsOpener = true;
    if (holding && (filter.hasThought || chunk.reasoned)) {
      holding = false;
      prose.omitsOpener ??= false;
      if (held) yield { type: "text", text: held };
    }
    cutShort ||= chunk.finish !== undefined && chunk.finish !== "stop";
    Object.assign(usage, chunk.usage);
  }
  const last = [...filter.end()];
  if (filter.calledTool) return yield endedByCall;
  // Held text with no closing tag is prose, unless it is reasoning that ran out of room.
  if (holding && omitsOpener && cutShort) throw new OnlyReasonedError(false);
  // A whole answer with no closing tag shows that the template omits no opener. This is recorded
  // before the text is yielded, because the reader may stop there.
  if (!cutShort && !filter.openerWasMissing) prose.omitsOpener = false;
  if (holding && held) yield { type: "text", text: held };
  yield* last;
  yield { type: "done", usage, cutShort, ...(filter.thoughtInProse && { thoughtInProse: true }) };
}
