import { readFile } from "node:fs/promises";
import { request } from "undici";
import { routeUrl } from "../../src/models/http/address.ts";
import { parseJson, readAnswer, tokensOf } from "./wire.ts";

/** Sends a saved request again, to the model in `settings`, and describes the answer. */
export async function replay(file, { MODEL_URL, MODEL_NAME, MODEL_API_KEY }) {
  const body = parseJson(await readFile(file, "utf8"))?.body;
  if (!body?.messages) throw new Error(`${file} is not a request that a trial saved.`);

  const startedAt = Date.now();
  const response = await request(routeUrl(MODEL_URL, "chat/completions"), {
    method: "POST",
    headers: {
      "content-type": "application/json",
      ...(MODEL_API_KEY && { authorization: `Bearer ${MODEL_API_KEY}` }),
    },
    body: JSON.stringify({ ...body, model: MODEL_NAME ?? body.model }),
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  const answer = readAnswer([{ text: await response.body.text() }]);
  const { prompt = "?", cached = "?", written = "?" } = tokensOf(answer);
  const seconds = ((Date.now() - startedAt) / 1000).toFixed(1);
  const lines = [
    answer.reasoning && `reasoning: ${answer.reasoning}`,
    answer.text,
    answer.arguments && `arguments: ${answer.arguments}`,
    answer.error && `error: ${JSON.stringify(answer.error)}`,
    `-- HTTP ${response.statusCode}, finish: ${answer.finish ?? "none"}, ${prompt} tokens read (${cached} cached), ${written} written, ${seconds} s`,
  ];
  return {
    ok: response.statusCode === 200 && !answer.error,
    text: lines.filter(Boolean).join("\n"),
  };
}
