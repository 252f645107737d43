import { request as post } from "undici";
import { median } from "../support/figures.ts";
import { Prose } from "../support/prose.ts";
import { Slot } from "./slot.ts";
import { count, sum, withTable } from "./table.ts";
import { ONE_TO_ONE, playOneToOne } from "./warm.ts";

/** Few and short, since the server has to write every reply, perhaps a byte at a time. */
const EXCHANGES = 7;
const REPLY_TOKENS = 100;
const TOLERANCE = 0.05;

async function ask(url, path, json) {
  const { statusCode, body } = await post(new URL(path, url), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(json),
  });
  const text = await body.text();
  if (statusCode !== 200) throw new Error(`llama-server answered ${statusCode}: ${text}`);
  return JSON.parse(text);
}

async function bytesPerTokenAt(url) {
  const content = new Prose("sample").of(1000);
  return content.length / (await ask(url, "/tokenize", { content })).tokens.length;
}

/**
 * Sends the bot's messages and tools as they are. A grammar has the server write what the scripted
 * model wrote, so that its slot comes to hold the same, whatever model it runs.
 */
async function dictate(url, { body: { messages, tools } }, written) {
  const { timings } = await ask(url, "/v1/chat/completions", {
    messages,
    tools,
    tool_choice: "none",
    chat_template_kwargs: { enable_thinking: false },
    grammar: `root ::= ${JSON.stringify(written)}`,
  });
  const { cache_n: cached, prompt_n: uncached } = timings;
  return { prompt: cached + uncached, cached, uncached };
}

/** Plays the warm exchange through a llama-server that was started with `--jinja -np 1 -c 32768`. */
export async function checkAgainstLlama(dist, url) {
  const bytesPerToken = await bytesPerTokenAt(url);
  const slot = new Slot(bytesPerToken);
  const witness = (request, written) => dictate(url, request, written);
  const options = { ...ONE_TO_ONE, replyTokens: REPLY_TOKENS, slot, witness };
  return withTable(dist, options, async (table) => {
    await table.begin(["Mirel"], "");
    // What the first finds in the cache depends on what the server did before.
    await playOneToOne(table);
    const exchanges = [];
    while (exchanges.length < EXCHANGES - 1) exchanges.push(await playOneToOne(table));

    const calls = exchanges.flat();
    const real = calls.map((call) => call.real);
    const apart = calls.map((call) => ({ tokens: Math.abs(call.uncached - call.real.uncached) }));
    const error = sum(apart, "tokens") / sum(real, "uncached");
    const same = calls.filter((it) => it.cached === it.real.cached && it.prompt === it.real.prompt);
    const byCall = exchanges[0].map(({ name }, place) => {
      const typical = (of) => count(median(exchanges.map((each) => of(each[place]).uncached)));
      return `${name}: ${typical((it) => it)} predicted, ${typical((it) => it.real)} read by the server`;
    });
    return [
      {
        measure: "The simulated cache's error in uncached tokens, against llama.cpp's timings",
        target: `at most ${TOLERANCE * 100}%`,
        figure: `${(error * 100).toFixed(1)}%`,
        met: error <= TOLERANCE,
        details: [
          `${same.length} of ${calls.length} warm calls agree to the token, at ${bytesPerToken.toFixed(2)} bytes a token`,
          `${count(sum(calls, "uncached"))} uncached predicted, ${count(sum(real, "uncached"))} read`,
          ...byCall,
        ],
      },
    ];
  });
}
