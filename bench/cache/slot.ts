/** Each of these is one token to a real model. */
const SPECIAL = ["<|im_start|>", "<|im_end|>", "<tool_call>", "</tool_call>"];

/** JSON as a template's `tojson` writes it, with a space after each comma and colon. */
const toJson = (value) =>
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

/**
 * One slot of a prefix cache, as llama.cpp has it: it holds the last prompt and what the model then
 * wrote, and the next prompt reuses as much of that as it starts with.
 */
export class Slot {
  #bytesPerToken;
  #held = Buffer.alloc(0);

  constructor(bytesPerToken = 4) {
    this.#bytesPerToken = bytesPerToken;
  }

  /** Takes a request and the model's answer to it, and counts the request's tokens. */
  serve(request, written) {
    const prompt = this.#bytesOf(render(request));
    let shared = 0;
    while (shared < prompt.length && prompt[shared] === this.#held[shared]) shared++;
    // The token that ends an answer is drawn but never read.
    this.#held = Buffer.concat([prompt, this.#bytesOf(written)]);
    const tokens = Math.ceil(prompt.length / this.#bytesPerToken);
    // The last token is always read again, to have something to answer from.
    const cached = Math.min(Math.floor(shared / this.#bytesPerToken), tokens - 1);
    return { prompt: tokens, cached, uncached: tokens - cached };
  }

  #bytesOf(text) {
    const width = Math.round(this.#bytesPerToken);
    const standIn = (index) => String.fromCharCode(index + 1).repeat(width);
    return Buffer.from(SPECIAL.reduce((rest, tag, i) => rest.replaceAll(tag, standIn(i)), text));
  }
}
