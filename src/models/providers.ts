/** The providers that need special handling. "unknown" gets the plain protocol. */
export type Provider = "openai" | "openrouter" | "deepseek" | "gemini" | LocalServer | "unknown";

/** Self-hosted servers, with their display names. They are recognised by their answers. */
export const LOCAL_SERVERS = {
  "llama.cpp": "llama.cpp",
  ollama: "Ollama",
  koboldcpp: "KoboldCpp",
  "lm-studio": "LM Studio",
};

type LocalServer = keyof typeof LOCAL_SERVERS;

/** What a server says of itself and its model. Whatever it does not say is absent. */
export interface ServerFacts {
  provider: Provider;
  /** The tokens that it runs with, which may be far fewer than the model was trained to. */
  context?: number;
  /** How many requests it answers at once. */
  slots?: number;
  /** Whether each request takes the place of the one prompt that the model has cached. */
  cachesOnePrompt?: boolean;
  /** Whether a last message from the assistant is left open, for the model to go on with. */
  continuesReply?: boolean;
  /** Whether the server only passes requests on to its maker's paid service. */
  inCloud?: boolean;
}

export const isLocal = (provider: Provider): provider is LocalServer => provider in LOCAL_SERVERS;

/** Whether the server may hold a request back until our earlier ones end. */
export const mayQueue = (provider: Provider): boolean =>
  isLocal(provider) || provider === "unknown";

/** Whether the server may silently drop the start of a prompt that is too long. */
export const mayCutPrompts = (provider: Provider): boolean =>
  mayQueue(provider) && provider !== "llama.cpp";

/** Whether the server ignores a named `tool_choice`, but enforces a JSON schema. */
export const enforcesSchemas = (provider: Provider): boolean =>
  provider === "llama.cpp" || provider === "ollama";

export type Headers = Record<string, string | string[] | undefined>;

const HOSTS = new Map<string, Provider>([
  ["api.openai.com", "openai"],
  ["openrouter.ai", "openrouter"],
  ["api.deepseek.com", "deepseek"],
  ["generativelanguage.googleapis.com", "gemini"],
]);

export function providerAt({ hostname }: URL): Provider {
  const known = [...HOSTS].find(([host]) => hostname === host || hostname.endsWith(`.${host}`));
  return known?.[1] ?? "unknown";
}

export const isLlamaCpp = (headers: Headers): boolean => headers.server === "llama.cpp";
