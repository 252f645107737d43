import { blamesTools, EndpointError, NO_TOOLS } from "../http/faults.ts";
import {
  addUsage,
  type ChatRequest,
  ModelError,
  type Tool,
  type ToolAnswer,
  type Usage,
} from "../model.ts";
import { enforcesSchemas } from "../providers.ts";
import { needsOneToolChoice } from "./dialects.ts";
import type { Profile } from "./profile.ts";
import { askWhole } from "./send.ts";
import { readAnswer } from "./tool-answer.ts";
import {
  needsTools,
  sendsTools,
  TOOL_WAYS,
  type ToolWay,
  toolCallFor,
  toolSaysEnough,
} from "./tool-ways.ts";

/** The ways to try after an answer with no call. A schema is first, as it fixes the tool. */
const STRICTER_WAYS: readonly ToolWay[] = ["schema", "required"];
/** A way that has worked is given up after this many rescues in a row by a stricter one. */
const RESCUES_TO_SWITCH = 2;
/** One answer without a call proves little: the model may only have had nothing to change. */
const MISSES_TO_MOVE_ON = 2;

type Attempt = (way: ToolWay) => Promise<ToolAnswer>;

/**
 * Has a model call a given tool. A call has two stages: step down `TOOL_WAYS` while the endpoint
 * rejects the request, then try `STRICTER_WAYS` if the answer holds no call. Each way is:
 * - untried;
 * - refused: rejected, while another way was accepted. It is never tried again;
 * - worked: it has brought a call;
 * - chosen: it rescued another way's misses, or is next to try, and is now tried first.
 */
export async function callTool(
  profile: Profile,
  request: ChatRequest,
  tool: Tool,
  signal: AbortSignal,
): Promise<ToolAnswer> {
  const { calls } = profile;
  const usage: Usage = {};
  // An answer is known by its keys, and the call may ask for some that the tool does not list.
  const properties = { ...tool.parameters.properties, ...request.answerSchema?.properties };
  const asked = { ...tool, parameters: { properties } };
  const attempt: Attempt = async (way) => {
    const ask = toolCallFor(request, tool, way, profile.readsTools);
    const reading = await askWhole(profile, ask, signal, (chunks) => readAnswer(chunks, asked));
    addUsage(usage, reading.usage);
    if (reading.arguments) calls.worked.add(way);
    return reading;
  };

  const sharing = cacheSharingWay(profile);
  // The tool list may not change, so what it leaves unsaid goes in a schema of the call's own.
  const usual = calls.chosen ?? (toolSaysEnough(tool, request) ? undefined : "schema");
  const preferred = sharing && !calls.cacheBackoff.skips() ? sharing : usual;
  let { way, reading } = await firstAccepted(profile, preferred, attempt);
  if (reading.arguments) {
    calls.rescues = 0;
    calls.misses = 0;
    calls.insistBackoff.reset();
    if (way === cacheSharingWay(profile)) {
      calls.chosen = undefined;
      calls.cacheBackoff.reset();
    }
  } else if (!reading.ranOn) {
    if (request.askOnce) leaveToNextCall(profile, way);
    else reading = (await insist(profile, way, attempt)) ?? reading;
  }
  return { ...reading, usage };
}

/** "auto", for an endpoint where any other way would lose the Writer's cache. */
const cacheSharingWay = (profile: Profile): ToolWay | undefined =>
  needsOneToolChoice(profile) && !profile.calls.refused.has("auto") ? "auto" : undefined;

const mayWork = ({ calls, readsTools }: Profile, way: ToolWay): boolean =>
  !calls.refused.has(way) && (readsTools || !needsTools(way));

/** Tries one way after another until the endpoint accepts the request. */
async function firstAccepted(profile: Profile, preferred: ToolWay | undefined, attempt: Attempt) {
  const rejected = new Set<ToolWay>();
  const bestWay = () => {
    const known = enforcesSchemas(profile.provider) ? "schema" : undefined;
    const ways = [known, preferred, cacheSharingWay(profile), ...TOOL_WAYS] as const;
    return ways.find((way) => way && mayWork(profile, way) && !rejected.has(way));
  };
  for (let way = bestWay() ?? "plain"; ; ) {
    try {
      const reading = await attempt(way);
      // Another way worked, so the rejected ways were at fault, and not the prompt.
      for (const each of rejected) profile.calls.refused.add(each);
      return { way, reading };
    } catch (error) {
      if (!blamesTools(error, profile.calls.worked.has(way))) throw error;
      rejected.add(way);
      if (error instanceof EndpointError && error.mentions(NO_TOOLS)) {
        for (const each of TOOL_WAYS.filter(sendsTools)) rejected.add(each);
      }
      const next = bestWay();
      if (!next) throw error;
      way = next;
    }
  }
}

/** Calls that may not be asked again still find a way: a later one tries what `insist` would have. */
function leaveToNextCall(profile: Profile, ignored: ToolWay): void {
  const { calls } = profile;
  if (calls.worked.has(ignored) || ++calls.misses < MISSES_TO_MOVE_ON) return;
  calls.misses = 0;
  const stricter = STRICTER_WAYS.slice(STRICTER_WAYS.indexOf(ignored) + 1).filter((way) =>
    mayWork(profile, way),
  );
  calls.chosen = stricter.find((way) => calls.worked.has(way)) ?? stricter[0];
  if (ignored === cacheSharingWay(profile)) calls.cacheBackoff.begin();
}

/** Asks again in stricter ways, after the way `ignored` brought no call. */
async function insist(profile: Profile, ignored: ToolWay, attempt: Attempt) {
  const { calls } = profile;
  if (calls.insistBackoff.skips()) return undefined;
  for (const way of STRICTER_WAYS.filter((each) => each !== ignored && mayWork(profile, each))) {
    try {
      const reading = await attempt(way);
      if (reading.ranOn) return undefined;
      if (!reading.arguments) continue;
      const doubted = !calls.worked.has(ignored) || (calls.chosen && ignored !== calls.chosen);
      if (doubted || ++calls.rescues >= RESCUES_TO_SWITCH) {
        calls.chosen = way;
        calls.rescues = 0;
        if (ignored === cacheSharingWay(profile)) calls.cacheBackoff.begin();
      }
      return reading;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      // The model did answer, so its prose is the result even if asking again fails.
      if (!blamesTools(error, calls.worked.has(way))) break;
      calls.refused.add(way);
    }
  }
  calls.insistBackoff.begin();
  return undefined;
}
