import { listModels } from "../../models/http/list-models.ts";
import type { Endpoint } from "../../models/model.ts";
import { ModelClients } from "../../servers/endpoints/clients.ts";
import { keyFor } from "../config.ts";
import { readVariable } from "../variables/index.ts";
import { askKey, askVariable, keptAfterTest, type SetupPorts, validValue } from "./answers.ts";
import type { Dialogue } from "./dialogue.ts";

/** By label. `keys` is where to get a key, for a service that always needs one. */
const presets: Record<string, { hint: string; url?: string; keys?: string }> = {
  OpenRouter: {
    hint: "many hosted models with one key",
    url: "https://openrouter.ai/api/v1",
    keys: "https://openrouter.ai/keys",
  },
  OpenAI: {
    hint: "hosted",
    url: "https://api.openai.com/v1",
    keys: "https://platform.openai.com/api-keys",
  },
  "llama.cpp": { hint: "llama-server --jinja", url: "http://127.0.0.1:8080/v1" },
  Ollama: { hint: "on this machine", url: "http://127.0.0.1:11434/v1" },
  "Another address": { hint: "any OpenAI-compatible API" },
};

/** The most context suggested for a paid model. The host can still type more. */
const PAID_CONTEXT = 32_768;

/** Long enough for a local server to load its model. */
const TEST_WAIT_MS = 90_000;

export async function askModel({ env, dialogue, clock }: SetupPorts) {
  // What was set before, or answered on the last try.
  let earlier: Partial<Endpoint> = {
    url: validValue(env, "MODEL_URL"),
    apiKey: validValue(env, "MODEL_API_KEY"),
  };
  for (;;) {
    const address = await askAddress(dialogue, earlier);
    const { name, context: limit } = await askName(dialogue, address);
    const writer = { ...address, name };
    const options = { clock, retries: 0, firstTokenMs: TEST_WAIT_MS };
    if (await keptAfterTest(dialogue, () => new ModelClients(options).check("writer", writer))) {
      const unchanged = writer.url === validValue(env, "MODEL_URL") && name === env.MODEL_NAME;
      const before = unchanged ? validValue(env, "MODEL_CONTEXT") : undefined;
      return { writer, context: await askContext(dialogue, writer, limit, before) };
    }
    earlier = address;
  }
}

async function askAddress(dialogue: Dialogue, earlier: Partial<Endpoint>) {
  const chosen = await dialogue.choose(
    "Where does the model that writes the story run?",
    Object.entries(presets).map(([label, { hint }]) => ({ value: label, label, hint })),
  );
  const preset = presets[chosen];
  const url = await askVariable(dialogue, "MODEL_URL", "Its address", preset?.url ?? earlier.url);

  const kept = earlier.url ? keyFor(url, earlier) : earlier.apiKey;
  return { url, apiKey: await askKey(dialogue, kept, preset?.keys) };
}

async function askName(dialogue: Dialogue, address: Omit<Endpoint, "name">) {
  // A failure to list models is ignored: the test message that follows says what is wrong.
  const models = await dialogue.wait("Fetching its models", () =>
    listModels(address, new AbortController().signal).catch(() => []),
  );
  const ids = models.map(({ id }) => id);
  const name = await (ids.length > 0
    ? readVariable("MODEL_NAME", await dialogue.search("Which model?", ids))
    : askVariable(dialogue, "MODEL_NAME", "No list of models came back, so type the model's name"));
  return { name, context: models.find(({ id }) => id === name)?.context };
}

async function askContext(dialogue: Dialogue, writer: Endpoint, limit?: number, before?: number) {
  const advice = limit
    ? `This model takes up to ${limit} tokens of context.`
    : "Troupe cannot tell how much context this model takes: give no more than its server allows.";
  // Having a key marks a paid service better than the address does, as a gateway may be local.
  const offered = limit && writer.apiKey ? Math.min(limit, PAID_CONTEXT) : limit;
  const tradeOff =
    offered !== limit && !before
      ? `Troupe offers ${offered}, because a hosted model charges for the whole story on every call. Older story is summarised.`
      : "With more, characters remember more but replies cost more.";
  dialogue.say("info", `${advice} ${tradeOff}`);
  const usual = String(before ?? offered ?? readVariable("MODEL_CONTEXT"));
  return askVariable(dialogue, "MODEL_CONTEXT", "How many tokens may Troupe use?", usual);
}
