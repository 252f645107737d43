import { isBilled } from "../billing.ts";
import type { Usage } from "../model.ts";
import { isLocal } from "../providers.ts";
import { estimatePrompt, estimateTokens, fewestTokens } from "../tokens.ts";
import type { Chunk } from "./chunks.ts";
import type { Profile } from "./profile.ts";
import type { BuiltRequest } from "./request-body.ts";

/** Passes one request's answer on, and bills the request however that ends. */
export async function* billedStream(
  chunks: AsyncIterable<Chunk>,
  { billing, provider }: Profile,
  built: BuiltRequest,
): AsyncGenerator<Chunk> {
  const usage: Usage = {};
  let written = "";
  // Reasoning is not passed on as text, but each piece of it is at least a token.
  let thoughts = 0;
  let [whole, billed] = [false, true];
  try {
    for await (const chunk of chunks) {
      const calls = chunk.calls.map((call) => call.function?.arguments ?? "");
      written +=
        chunk.text + calls.map((it) => (typeof it === "string" ? it : JSON.stringify(it))).join("");
      if (chunk.progress && chunk.reasoned) thoughts++;
      Object.assign(usage, chunk.usage);
      yield chunk;
    }
    whole = true;
  } catch (error) {
    billed = written !== "" || thoughts > 0 || isBilled(error);
    throw error;
  } finally {
    if (billed) {
      const estimate = {
        prompt: estimatePrompt(built.sent),
        completion: estimateTokens(written) + thoughts,
      };
      const cache = isLocal(provider) ? { local: true } : cacheTerms(usage, built);
      const bill = billing.billFor({ ...usage, ...cache }, estimate, whole);
      built.sent.onBilled?.(bill);
    }
  }
}

/** What the request's markers add to the provider's report: how long its writes are kept. */
function cacheTerms({ cacheWrites, hourWrites }: Usage, { marker, sent }: BuiltRequest): Usage {
  if (!marker?.minutes) return {};
  const terms = { cacheMinutes: marker.minutes };
  if (marker.minutes < 60 || !cacheWrites || hourWrites !== undefined) return terms;
  // Only a task that later calls extend is marked for less than the hour.
  const brief = sent.extended ? Math.floor(fewestTokens(sent.tail.slice(0, 1))) : 0;
  return { ...terms, hourWrites: Math.max(0, cacheWrites - brief) };
}
