/** Each of these is one token to a real model. */
const SPECIAL = ["<|im_start|>", "<|im_end|>", "<tool_call>", "</tool_call>"];

/** JSON as a template's `tojson` writes it, with a space after each comma and colon. */
export const toJson = (value) =>
  JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");

const turn = (role, text) => `<|im_start|>${role}\n${text}<|im_end|>\n`;

export const toolCall = (name, args) =>
  `<tool_call>\n${toJson({ name, arguments: args })}\n</tool_call>`;

/** A request in ChatML with Hermes-style tools, as Qwen's template lays it out. */
function render({ body, messages: [system, ...turns] }) {
  const tools = body.tools && [
    "\n\n# Tools\n<tools>",
    ...body.tools.map(toJson),
    "</tools>\nCall one like this:",
    '<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n</tool_call>',
  ];
  return [
    turn("system", system.content + (tools?.join("\n") ?? "")),
    ...turns.map(({ role, content }) => turn(role, content)),
    "<|im_start|>assistant\n",
  ].join("");
}

const BYTES_PER_TOKEN = 4;

function bytesOf(text) {
  const standIn = (index) => String.fromCharCode(index + 1).repeat(BYTES_PER_TOKEN);
  return Buffer.from(SPECIAL.reduce((rest, tag, i) => rest.replaceAll(tag, standIn(i)), text));
}

function sharedBytes(a, b) {
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  return shared;
}

const startsWith = (whole, start) => sharedBytes(whole, start) === start.length;

/** How much of a new prompt an old one covers, and how much of the old one that keeps. */
function compare(old, prompt) {
  const shared = sharedBytes(old, prompt);
  return { old, covers: shared / prompt.length, keeps: old.length > 0 ? shared / old.length : -1 };
}

const NOTHING = Buffer.alloc(0);

/**
 * One slot of a prefix cache, as llama.cpp has it: it holds the last prompt and what the model then
 * wrote, and the next prompt reuses as much of that as it starts with. With `savesPrompts` it also
 * has llama.cpp's memory of displaced prompts (`--cache-ram`), with no limit on its size.
 */
export class Slot {
  #savesPrompts;
  #held = NOTHING;
  #saved = [];

  constructor({ savesPrompts = false } = {}) {
    this.#savesPrompts = savesPrompts;
  }

  /** Takes a request and the model's answer to it, and counts the request's tokens. */
  serve(request, written) {
    const prompt = bytesOf(render(request));
    const shared = sharedBytes(prompt, this.#savesPrompts ? this.#choose(prompt) : this.#held);
    // The token that ends an answer is drawn but never read.
    this.#held = Buffer.concat([prompt, bytesOf(written)]);
    const tokens = Math.ceil(prompt.length / BYTES_PER_TOKEN);
    // The last token is always read again, to have something to answer from.
    const cached = Math.min(Math.floor(shared / BYTES_PER_TOKEN), tokens - 1);
    return { prompt: tokens, cached, uncached: tokens - cached };
  }

  /**
   * The old prompt that a new one goes on from, by the rules of llama.cpp's `get_available_slot` and
   * `server_prompt_cache::load`. By default it has four slots, but it saves and clears the idle ones
   * at each request, so with one request at a time the other three are always empty.
   */
  #choose(prompt) {
    const held = compare(this.#held, prompt);
    const sameSlot = held.covers > 0.1;
    if (sameSlot && held.keeps >= 0.5) return this.#held;

    if (sameSlot) this.#save(this.#held);
    let best = sameSlot ? held : compare(NOTHING, prompt);
    for (const saved of this.#saved.map((old) => compare(old, prompt))) {
      const isBetter = saved.keeps > best.keeps && saved.covers > best.covers;
      if (isBetter && saved.keeps >= 0.25) best = saved;
    }
    if (best !== held) this.#saved = this.#saved.filter((old) => old !== best.old);
    if (!sameSlot) this.#save(this.#held);
    return best.old;
  }

  #save(prompt) {
    if (this.#saved.some((old) => startsWith(old, prompt))) return;
    this.#saved = [...this.#saved.filter((old) => !startsWith(prompt, old)), prompt];
  }
}
