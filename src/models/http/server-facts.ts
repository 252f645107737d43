import { z } from "zod";
import { type Endpoint, ModelError } from "../chat.ts";
import { routeUrl } from "./address.ts";
import { EndpointError } from "./faults.ts";
import { fetchJson, Watch } from "./http.ts";
import { contextSize, listModels } from "./list-models.ts";
import type { ConnectionOptions } from "./options.ts";
import { isLlamaCpp, type Provider, providerAt } from "./providers.ts";

/** What a server says of itself and its model. Whatever it does not say is absent. */
export interface ServerFacts {
  provider: Provider;
  /** The tokens that it runs with, which may be far fewer than the model was trained to. */
  context?: number | undefined;
  /** How many requests it answers at once. */
  slots?: number | undefined;
  /** Whether the model's chat template shows it the tools. */
  tools?: boolean | undefined;
  /** Whether each request takes the place of the one prompt that the model has cached. */
  cachesOnePrompt?: boolean | undefined;
}

const ANSWER_MS = 10_000;
const MAX_BYTES = 4 * 2 ** 20;

const koboldSchema = z.object({ value: z.int().positive() });

const propsSchema = z.object({
  default_generation_settings: z.object({ n_ctx: contextSize }),
  total_slots: z.int().positive().optional().catch(undefined),
  chat_template_caps: z.object({ supports_tools: z.boolean() }).optional().catch(undefined),
});

const runningSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_length: contextSize })),
});

const shownSchema = z.object({ capabilities: z.array(z.string()) });

const versionSchema = z.object({ version: z.string() });

/** From 0.30 on Ollama runs llama.cpp's server, which keeps earlier prompts in memory. */
const OLLAMA_WITH_ONE_PROMPT = /^0\.[12]?\d\./;

const studioSchema = z.object({
  models: z.array(
    z.object({
      key: z.string().optional(),
      loaded_instances: z.array(
        z.object({ id: z.string().optional(), config: z.object({ context_length: contextSize }) }),
      ),
    }),
  ),
});

/** Asks one server about itself, on the routes of each kind that people run. It sends no story. */
export class ServerProbe {
  readonly #endpoint: Endpoint;
  readonly #options: ConnectionOptions;
  readonly #signal: AbortSignal;
  #signed = false;
  #answered = false;

  constructor(endpoint: Endpoint, options: ConnectionOptions, signal: AbortSignal) {
    this.#endpoint = endpoint;
    this.#options = options;
    this.#signal = signal;
  }

  /** Undefined if nothing answered. Throws an `EndpointError` while the server is loading. */
  async facts(): Promise<ServerFacts | undefined> {
    const provider = providerAt(routeUrl(this.#endpoint.url, "models"));
    // Of the hosted providers that we know, only this one lists its models' sizes.
    if (provider === "openrouter") return { provider, context: await this.#listedContext() };
    if (provider !== "unknown") return { provider };

    // KoboldCpp comes first, since it imitates the others' routes.
    const kinds = await Promise.all([
      this.#kobold(),
      this.#props(),
      this.#ollama(),
      this.#studio(),
    ]);
    const found = kinds.find(Boolean);
    if (found || !this.#answered) return found;
    return {
      provider: this.#signed ? "llama.cpp" : provider,
      context: await this.#listedContext(),
    };
  }

  /** Ollama gives a model's size only once it is loaded, which a request without a prompt does. */
  async loadInOllama(ms: number): Promise<ServerFacts | undefined> {
    await this.#ask("/api/generate", z.unknown(), { model: this.#endpoint.name }, ms);
    return this.#ollama();
  }

  async #kobold(): Promise<ServerFacts | undefined> {
    const size = await this.#ask("/api/extra/true_max_context_length", koboldSchema);
    return size && { provider: "koboldcpp", context: size.value, slots: 1 };
  }

  /** llama.cpp's route, which TabbyAPI has too. */
  async #props(): Promise<ServerFacts | undefined> {
    const props = await this.#ask("/props", propsSchema);
    if (!props) return undefined;
    return {
      provider: this.#signed || props.chat_template_caps ? "llama.cpp" : "unknown",
      context: props.default_generation_settings.n_ctx,
      slots: props.total_slots,
      tools: props.chat_template_caps?.supports_tools,
    };
  }

  async #ollama(): Promise<ServerFacts | undefined> {
    const running = await this.#ask("/api/ps", runningSchema);
    if (!running) return undefined;
    const model = this.#endpoint.name;
    const untagged = (name: string) => name.toLowerCase().replace(/:latest$/, "");
    const loaded = running.models.find(({ name }) => untagged(name) === untagged(model));
    const shown = await this.#ask("/api/show", shownSchema, { model });
    const release = await this.#ask("/api/version", versionSchema);
    return {
      provider: "ollama",
      context: loaded?.context_length,
      tools: shown?.capabilities.includes("tools"),
      cachesOnePrompt: release && OLLAMA_WITH_ONE_PROMPT.test(release.version),
    };
  }

  async #studio(): Promise<ServerFacts | undefined> {
    const list = await this.#ask("/api/v1/models", studioSchema);
    if (!list) return undefined;
    const { name } = this.#endpoint;
    const [loaded] = list.models.flatMap(({ key, loaded_instances }) =>
      loaded_instances.filter(({ id }) => id === name || key === name),
    );
    return { provider: "lm-studio", context: loaded?.config.context_length };
  }

  async #listedContext(): Promise<number | undefined> {
    const models = await listModels(this.#endpoint, this.#signal, this.#options).catch(
      this.#noAnswer,
    );
    return models?.find(({ id }) => id === this.#endpoint.name)?.context;
  }

  /** The answer on a route beside the API's own, if it has the shape. A `body` makes it a POST. */
  async #ask<T>(path: string, schema: z.ZodType<T>, body?: object, ms = ANSWER_MS) {
    const { clock, dispatcher } = this.#options;
    const url = routeUrl(this.#endpoint.url, "models");
    url.pathname = url.pathname.replace(/(\/v1)?\/models$/, path);
    const watch = new Watch(clock, this.#signal);
    watch.limit(ms, "did not describe itself within");
    const json = await fetchJson(
      {
        url,
        apiKey: this.#endpoint.apiKey,
        dispatcher,
        maxBytes: MAX_BYTES,
        ...(body && { body: JSON.stringify(body) }),
        onHeaders: (headers) => {
          this.#answered = true;
          this.#signed ||= isLlamaCpp(headers);
        },
      },
      watch,
    ).catch(this.#noAnswer);
    return schema.safeParse(json).data;
  }

  /** Most routes are missing on any one server, and a real fault will show in the call that follows. */
  readonly #noAnswer = (error: unknown): undefined => {
    const loading = error instanceof EndpointError && error.waitingFor === "loading";
    if (loading || !(error instanceof ModelError)) throw error;
    return undefined;
  };
}
