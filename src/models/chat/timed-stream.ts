import { fetchText, type HttpRequest, Watch } from "../http/http.ts";
import { type ConnectionOptions, FIRST_TOKEN_MS } from "../http/options.ts";
import { type Chunk, readChunks } from "./chunks.ts";

/** After the finish reason only the token counts are still to come. */
const USAGE_WAIT_MS = 5_000;

/**
 * Sends one request and yields its answer, within the time limits. The server may be keeping it
 * waiting behind the `earlier` ones, so the wait for a first token counts from their end.
 */
export async function* timedStream(
  http: HttpRequest,
  options: ConnectionOptions,
  signal: AbortSignal,
  earlier: Promise<unknown> | undefined,
): AsyncGenerator<Chunk> {
  const { clock, firstTokenMs = FIRST_TOKEN_MS, idleMs = 120_000, overallMs = 900_000 } = options;
  const watch = new Watch(clock, signal);
  let [begun, finished] = [false, false];
  let stopWaiting = () => {};
  const awaitFirstToken = () => {
    if (begun || watch.signal.aborted) return;
    stopWaiting = watch.limit(firstTokenMs, "did not start to answer within");
  };
  if (earlier) void earlier.then(awaitFirstToken);
  else awaitFirstToken();

  try {
    for await (const chunk of readChunks(fetchText(http, watch))) {
      const advances = chunk.progress || chunk.finish !== undefined;
      if (advances && !begun) watch.limit(overallMs, "did not finish its answer within");
      begun ||= advances;
      finished ||= chunk.finish !== undefined;
      // Time that the reader takes is not the model's silence.
      if (advances) stopWaiting();
      yield chunk;
      if (advances) {
        stopWaiting = watch.limit(finished ? USAGE_WAIT_MS : idleMs, "fell silent mid-answer for");
      }
    }
  } catch (error) {
    // A whole answer is not thrown away for want of its token counts.
    if (!finished || signal.aborted) throw error;
  } finally {
    watch.close();
  }
}
