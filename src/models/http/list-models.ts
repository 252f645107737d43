import { z } from "zod";
import { systemClock } from "../../lib/clock.ts";
import type { Endpoint } from "../chat.ts";
import { routeUrl } from "./address.ts";
import { embeddedFault, notTheProtocol } from "./faults.ts";
import { fetchJson, Watch } from "./http.ts";
import { isObject } from "./json.ts";
import type { ConnectionOptions } from "./options.ts";

export interface ListedModel {
  id: string;
  /** In tokens, where the endpoint says. */
  context?: number;
}

const TIME_LIMIT_MS = 15_000;
const MAX_BYTES = 16 * 2 ** 20;

/** In tokens. One that makes no sense is as good as none. */
export const contextSize = z.int().positive().optional().catch(undefined);

const modelsSchema = z.array(
  z.object({
    id: z.string(),
    context_length: contextSize,
    context_window: contextSize,
    max_context_length: contextSize,
    max_model_len: contextSize,
    // llama.cpp's `n_ctx_train` is left alone: the server may have been started with less.
    meta: z.object({ n_ctx: contextSize }).optional().catch(undefined),
  }),
);

/** The models that an endpoint serves, in its own order. Asks once; throws `ModelError`. */
export async function listModels(
  { url, apiKey }: Omit<Endpoint, "name">,
  signal: AbortSignal,
  options: Partial<Pick<ConnectionOptions, "clock" | "dispatcher">> = {},
): Promise<ListedModel[]> {
  const { clock = systemClock, dispatcher } = options;
  const http = { url: routeUrl(url, "models"), apiKey, dispatcher, maxBytes: MAX_BYTES };
  const watch = new Watch(clock, signal);
  watch.limit(TIME_LIMIT_MS, "list did not arrive within");
  const json = await fetchJson(http, watch);

  if (isObject(json) && json.error) throw embeddedFault(json.error);
  // Ollama's list is null until a model has been pulled.
  const parsed = modelsSchema.nullable().safeParse(isObject(json) ? json.data : json);
  if (!parsed.success) throw notTheProtocol();
  return (parsed.data ?? []).map(({ id, meta, ...sizes }) => {
    const context = meta?.n_ctx ?? Object.values(sizes).find(Boolean);
    return context === undefined ? { id } : { id, context };
  });
}
