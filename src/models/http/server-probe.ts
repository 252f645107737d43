import { z } from "zod";
import { type Endpoint, ModelError, type OnWait } from "../model.ts";
import { type Headers, isLlamaCpp, providerAt, type ServerFacts } from "../providers.ts";
import { routeUrl } from "./address.ts";
import { EndpointError } from "./faults.ts";
import { listModels, sizeSchema } from "./list-models.ts";
import { type ConnectionOptions, FIRST_TOKEN_MS } from "./options.ts";
import { fetchJson } from "./request.ts";
import { retryWaiter } from "./retry.ts";

const ANSWER_MS = 10_000;
const MAX_BYTES = 4 * 2 ** 20;

const propsSchema = z.object({
  default_generation_settings: z.object({ n_ctx: sizeSchema }),
  total_slots: sizeSchema,
  chat_template_caps: z.object({}).optional().catch(undefined),
});

const runningSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_length: sizeSchema })),
});

/** From 0.30 on Ollama runs llama.cpp's server, which keeps earlier prompts in memory. */
const OLLAMA_WITH_ONE_PROMPT = /^0\.[12]?\d\./;

/** Ollama sends a model with such a tag to its cloud, and one under any name that has a `remote_host`. */
const OLLAMA_CLOUD_TAG = /:([^:/]*-)?cloud$/i;

/**
 * Whether an Ollama template leaves the assistant's last message open, as most in Ollama's library
 * do. Others close it and begin a new one. One that deals in thinking must open the reply itself.
 */
const leavesReplyOpen = (template = "") =>
  /\bif not \$last\b/.test(template) && !/think/i.test(template);

const shownSchema = z.object({
  template: z.string().optional().catch(undefined),
  remote_host: z.string().optional().catch(undefined),
});

const instanceSchema = z.object({
  id: z.string().optional(),
  config: z.object({ context_length: sizeSchema }),
});

const studioSchema = z.object({
  models: z.array(
    z.object({ key: z.string().optional(), loaded_instances: z.array(instanceSchema) }),
  ),
});

/**
 * Asks a server about itself, on the routes of each kind of local server, and waits while it is
 * loading. Undefined if nothing answered. Sends no story.
 */
export async function probeServer(
  endpoint: Endpoint,
  options: ConnectionOptions,
  signal: AbortSignal,
  onWait?: OnWait,
): Promise<ServerFacts | undefined> {
  const { name: model, apiKey } = endpoint;
  let saysLlamaCpp = false;
  let answered = false;
  const onHeaders = (headers: Headers) => {
    answered = true;
    saysLlamaCpp ||= isLlamaCpp(headers);
  };
  const waitToRetry = retryWaiter(options, signal, onWait);
  for (;;) {
    try {
      const facts = await askAll();
      if (facts?.provider !== "ollama" || facts.context) return facts;
      // Ollama gives a model's size only once it is loaded, which a request without a prompt does.
      onWait?.("loading");
      const ms = options.firstTokenMs ?? FIRST_TOKEN_MS;
      await ask("/api/generate", z.unknown(), { model }, ms);
      return await askOllama();
    } catch (error) {
      if (!(error instanceof EndpointError)) throw error;
      await waitToRetry(error);
    }
  }

  async function askAll(): Promise<ServerFacts | undefined> {
    const provider = providerAt(routeUrl(endpoint.url, "models"));
    // Of the hosted providers that we know, only this one lists its models' sizes.
    if (provider === "openrouter") return { provider, context: await listedContext() };
    if (provider !== "unknown") return { provider };

    // KoboldCpp comes first, since it imitates the others' routes.
    const kinds = await Promise.all([askKobold(), askProps(), askOllama(), askStudio()]);
    const found = kinds.find(Boolean);
    if (found || !answered) return found;
    return { provider: saysLlamaCpp ? "llama.cpp" : provider, context: await listedContext() };
  }

  async function askKobold(): Promise<ServerFacts | undefined> {
    const size = await ask(
      "/api/extra/true_max_context_length",
      z.object({ value: z.int().positive() }),
    );
    return size && { provider: "koboldcpp", context: size.value, slots: 1 };
  }

  /** llama.cpp's route, which TabbyAPI has too. */
  async function askProps(): Promise<ServerFacts | undefined> {
    const props = await ask("/props", propsSchema);
    if (!props) return undefined;
    return {
      provider: saysLlamaCpp || props.chat_template_caps ? "llama.cpp" : "unknown",
      context: props.default_generation_settings.n_ctx,
      slots: props.total_slots,
    };
  }

  async function askOllama(): Promise<ServerFacts | undefined> {
    const running = await ask("/api/ps", runningSchema);
    if (!running) return undefined;
    const untagged = (name: string) => name.toLowerCase().replace(/:latest$/, "");
    const loaded = running.models.find(({ name }) => untagged(name) === untagged(model));
    const shown = await ask("/api/show", shownSchema, { model });
    const release = await ask("/api/version", z.object({ version: z.string() }));
    return {
      provider: "ollama",
      context: loaded?.context_length,
      cachesOnePrompt: release && OLLAMA_WITH_ONE_PROMPT.test(release.version),
      continuesReply: leavesReplyOpen(shown?.template),
      inCloud: OLLAMA_CLOUD_TAG.test(model) || (shown && Boolean(shown.remote_host)),
    };
  }

  async function askStudio(): Promise<ServerFacts | undefined> {
    const list = await ask("/api/v1/models", studioSchema);
    if (!list) return undefined;
    const [loaded] = list.models.flatMap(({ key, loaded_instances }) =>
      loaded_instances.filter(({ id }) => id === model || key === model),
    );
    return { provider: "lm-studio", context: loaded?.config.context_length };
  }

  async function listedContext(): Promise<number | undefined> {
    const models = await listModels(endpoint, signal, options).catch(ignoreFault);
    return models?.find(({ id }) => id === model)?.context;
  }

  /** The answer at a path beside the API, if it fits `schema`. A `body` makes it a POST. */
  async function ask<T>(path: string, schema: z.ZodType<T>, body?: object, ms = ANSWER_MS) {
    const url = routeUrl(endpoint.url, "models");
    url.pathname = url.pathname.replace(/(\/v1)?\/models$/, path);
    const http = {
      url,
      apiKey,
      onHeaders,
      body: body && JSON.stringify(body),
      maxBytes: MAX_BYTES,
    };
    const answer = fetchJson(http, options, signal, [ms, "did not describe itself within"]);
    return schema.safeParse(await answer.catch(ignoreFault)).data;
  }
}

/** Most routes are missing on any one server, and a real fault shows in the call that follows. */
function ignoreFault(error: unknown): undefined {
  const loading = error instanceof EndpointError && error.details.waitingFor === "loading";
  if (loading || !(error instanceof ModelError)) throw error;
}
