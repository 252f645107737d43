import { type ConnectionOptions, FIRST_TOKEN_MS } from "../http/options.ts";
import { Deadlines, fetchText, type HttpRequest } from "../http/request.ts";
import { type Chunk, readChunks } from "./chunks.ts";

/** The longest silence between tokens. Keep-alive comments do not count. */
const IDLE_MS = 120_000;
const OVERALL_MS = 900_000;
/** After the finish reason only the token counts are still to come. */
const USAGE_WAIT_MS = 5_000;

/**
 * Sends one request and yields its answer. Each state has its own time limit:
 * - queued at the server behind the `earlier` requests: none;
 * - awaiting the first token: `firstTokenMs`;
 * - `begun`: `IDLE_MS` between tokens, and `OVERALL_MS` in all;
 * - `finished`: `USAGE_WAIT_MS`.
 */
export async function* timedStream(
  http: HttpRequest,
  options: ConnectionOptions,
  signal: AbortSignal,
  earlier: Promise<unknown> | undefined,
): AsyncGenerator<Chunk> {
  const { clock, firstTokenMs = FIRST_TOKEN_MS } = options;
  const deadlines = new Deadlines(clock, signal);
  let [begun, finished] = [false, false];
  let stopWaiting = () => {};
  const awaitFirstToken = () => {
    if (begun || deadlines.signal.aborted) return;
    stopWaiting = deadlines.limit(firstTokenMs, "did not start to answer within");
  };
  if (earlier) void earlier.then(awaitFirstToken);
  else awaitFirstToken();

  try {
    for await (const chunk of readChunks(fetchText(http, deadlines))) {
      const advances = chunk.progress || chunk.finish !== undefined;
      if (advances && !begun) deadlines.limit(OVERALL_MS, "did not finish its answer within");
      begun ||= advances;
      finished ||= chunk.finish !== undefined;
      // The idle timer is stopped while the caller handles the chunk.
      if (advances) stopWaiting();
      yield chunk;
      const waitMs = finished ? USAGE_WAIT_MS : IDLE_MS;
      if (advances) stopWaiting = deadlines.limit(waitMs, "fell silent mid-answer for");
    }
  } catch (error) {
    // A fault after the finish reason loses only the token counts, so the answer stands.
    if (!finished || signal.aborted) throw error;
  } finally {
    deadlines.close();
  }
}
