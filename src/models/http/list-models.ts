import { z } from "zod";
import { systemClock } from "../../lib/clock.ts";
import type { Endpoint } from "../model.ts";
import { routeUrl } from "./address.ts";
import { embeddedFault, protocolFault } from "./faults.ts";
import { isObject } from "./json.ts";
import type { ConnectionOptions } from "./options.ts";
import { fetchJson } from "./request.ts";

const WAIT_MS = 15_000;

/** A context size in tokens. An invalid one reads as absent. */
export const sizeSchema = z.int().positive().optional().catch(undefined);

const modelsSchema = z.array(
  z.object({
    id: z.string(),
    context_length: sizeSchema,
    context_window: sizeSchema,
    max_context_length: sizeSchema,
    max_model_len: sizeSchema,
    // llama.cpp's `n_ctx_train` is ignored: the server may have been started with less.
    meta: z.object({ n_ctx: sizeSchema }).optional().catch(undefined),
  }),
);

/** The models that an endpoint serves, in its own order. Asks once; throws `ModelError`. */
export async function listModels(
  { url, apiKey }: Omit<Endpoint, "name">,
  signal: AbortSignal,
  options: ConnectionOptions = { clock: systemClock },
): Promise<{ id: string; context?: number }[]> {
  const http = { url: routeUrl(url, "models"), apiKey };
  const json = await fetchJson(http, options, signal, [WAIT_MS, "list did not arrive within"]);

  if (isObject(json) && json.error) throw embeddedFault(json.error);
  // Ollama's list is null until a model has been pulled.
  const parsed = modelsSchema.nullable().safeParse(isObject(json) ? json.data : json);
  if (!parsed.success) throw protocolFault();
  return (parsed.data ?? []).map(({ id, meta, ...sizes }) => {
    const context = meta?.n_ctx ?? Object.values(sizes).find(Boolean);
    return context === undefined ? { id } : { id, context };
  });
}
