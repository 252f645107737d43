const textOf = (content) =>
  Array.isArray(content) ? content.map((part) => part.text).join("") : (content ?? "");

/** A request as tests like to read it. */
export function readRequest(body, headers) {
  const messages = (Array.isArray(body.messages) ? body.messages : []).map(({ role, content }) => ({
    role,
    content: textOf(content),
  }));
  const begun = messages.at(-1)?.role === "assistant" ? messages.at(-1).content : undefined;
  const last = messages.at(begun === undefined ? -1 : -2)?.content ?? "";
  const way = wayOf(body, last);
  return {
    body,
    headers,
    /** How it asks for a tool; undefined for the Writer. A chat Judge wants "letter" or "odds". */
    way,
    tool: way && toolOf(body, last),
    messages,
    system: messages[0]?.role === "system" ? messages[0].content : "",
    last,
    /** The start of the reply, if the request ends with one for the model to go on with. */
    begun,
    ...partsOf(last),
    text: messages.map(({ content }) => content).join("\n\n"),
  };
}

/** The last message's parts: the block before the story, the story, and the block after it. */
function partsOf(last) {
  const at = Math.max(0, last.lastIndexOf("<troupe>\n"));
  const [notes = ""] = /^<troupe>\n.*?\n<\/troupe>/s.exec(last.slice(0, at)) ?? [];
  return { notes, story: last.slice(notes.length, at).trim(), task: last.slice(at) };
}

const ASKS_FOR_JSON = /one JSON object: the arguments of `([\w-]+)`/;

function wayOf(body, last) {
  if (body.logprobs) return "logprobs";
  if (body.response_format) return body.tools ? "schema" : "bare_schema";
  if (!body.tools) return ASKS_FOR_JSON.test(last) ? "plain" : undefined;
  if (body.tool_choice === "none") return undefined;
  return typeof body.tool_choice === "object" ? "named" : (body.tool_choice ?? "omitted");
}

/** With no tool forced, a model goes by the one that the last message names last. */
function toolOf(body, last) {
  if (body.logprobs) return "letter";
  const forced = body.tool_choice?.function?.name ?? body.response_format?.json_schema?.name;
  if (forced) return forced;
  if (!body.tools) return ASKS_FOR_JSON.exec(last)?.[1];
  return body.tools
    .map((tool) => tool.function?.name)
    .filter((name) => last.includes(name))
    .sort((a, b) => last.lastIndexOf(b) - last.lastIndexOf(a))[0];
}

/** What the strictest providers and chat templates would refuse. */
export function shapeFaults({ body, messages, way, tool }, { continuesReply = false } = {}) {
  const turns = messages[0]?.role === "system" ? messages.slice(1) : messages;
  const tools = body.tools?.map((each) => each.function?.name);
  const cap = body.max_tokens ?? body.max_completion_tokens;
  const rules = {
    "a system message may only come first": turns.every(({ role }) => role !== "system"),
    "messages must alternate, starting with the user": turns.every(
      ({ role }, index) => role === (index % 2 === 0 ? "user" : "assistant"),
    ),
    "the last message must be the user's":
      turns.at(-1)?.role === "user" || (continuesReply && !way),
    "no message may be blank": messages.every(({ content }) => content.trim() !== ""),
    "text must not hold half a surrogate pair": messages.every(({ content }) =>
      content.isWellFormed(),
    ),
    "tools must not be an empty list": tools?.length !== 0,
    "tool names must be valid and distinct":
      !tools ||
      (new Set(tools).size === tools.length &&
        tools.every((name) => /^[\w-]{1,64}$/.test(name ?? ""))),
    "a tool's parameters must be an object schema":
      !tools || body.tools.every((each) => each.function?.parameters?.type === "object"),
    "tool_choice needs tools": tools || body.tool_choice === undefined,
    "the wanted tool must be named and on the list": !way || !tools || tools.includes(tool),
    "top_logprobs needs logprobs, and is at most 20":
      body.top_logprobs === undefined || (body.logprobs && body.top_logprobs <= 20),
    "stream_options needs stream": body.stream || !body.stream_options,
    "the output cap must be a positive integer":
      cap === undefined || (Number.isInteger(cap) && cap > 0),
  };
  return Object.keys(rules).filter((rule) => !rules[rule]);
}

export const countTokens = (text) => Math.ceil(text.length / 4);

function sharedLength(a, b) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * One slot, as on a local server: a prompt reuses what it shares with the one before it. With
 * `keepsTokens` it is llama.cpp's, which sets a prompt aside when under half of it is reused, takes
 * back one that fits better, and then drops the oldest until the rest fit.
 */
export function createPrefixCache(keepsTokens = 0) {
  let slot = "";
  let aside = [];
  return ({ body, messages }) => {
    const turns = messages.map(({ role, content }) => `<${role}>${content}`);
    const prompt = JSON.stringify(body.tools ?? []) + turns.join("");
    const reused = (other) => sharedLength(prompt, other);
    if (keepsTokens > 0 && reused(slot) < slot.length / 2) {
      aside.push(slot);
      const fits = aside.filter((it) => reused(it) >= it.length / 4 && reused(it) > reused(slot));
      slot = fits.sort((a, b) => reused(b) - reused(a))[0] ?? slot;
      if (fits.length > 0) aside = aside.filter((it) => it !== slot);
      while (countTokens(aside.join("")) > keepsTokens) aside.shift();
    }
    const cached = Math.floor(reused(slot) / 4);
    slot = prompt;
    return { prompt: countTokens(prompt), cached };
  };
}
