import { sendJson } from "./reply.ts";

// Each has a scripted model describe itself as one kind of real server does.

/** The part of an Ollama template that ends an assistant's message. Only `open` spares the last one. */
export const TEMPLATES = {
  closed: "{{ .Content }}<|im_end|>",
  open: "{{ .Content }}{{ if not $last }}<|im_end|>{{ end }}",
  thinking: "<think>{{ .Thinking }}</think>{{ .Content }}{{ if not $last }}<|im_end|>{{ end }}",
};

export function asOllama(
  model,
  { context = 4096, tools = false, version = "0.24.0", template = TEMPLATES.closed } = {},
) {
  model.continuesReply = template === TEMPLATES.open;
  let loaded = false;
  const running = { name: `${model.name}:latest`, context_length: context };
  Object.assign(model.routes, {
    "GET /api/ps": (response) => sendJson(response, 200, { models: loaded ? [running] : [] }),
    "GET /api/version": { version },
    "POST /api/show": { template, capabilities: tools ? ["completion", "tools"] : ["completion"] },
    "POST /api/generate": (response) => {
      loaded = true;
      sendJson(response, 200, { done: true, done_reason: "load" });
    },
  });
}

/** `keeps` is the tokens of displaced prompts that it has room for, as with `--cache-ram`. */
export function asLlamaCpp(
  model,
  { context = 8192, slots = 1, tools = true, keeps = 100_000 } = {},
) {
  model.keepsPrompts(keeps);
  model.routes["GET /props"] = {
    default_generation_settings: { n_ctx: context },
    total_slots: slots,
    chat_template_caps: { supports_tools: tools },
  };
}

export const LOADING = {
  error: { message: "Loading model", type: "unavailable_error", code: 503 },
};
