import { expect, test } from "vitest";
import { secretsOf } from "../../src/host/config.ts";
import { runDoctor } from "../../src/host/doctor.ts";
import { startEmbedder } from "../support/embedder.ts";
import { hostWorld } from "./world.ts";

test.each([
  [{ EMBEDDING_URL: "http://127.0.0.1:1/v1" }, "EMBEDDING_NAME is not set"],
  [{ EMBEDDING_NAME: "mini" }, "EMBEDDING_URL is not set: set it, or remove EMBEDDING_NAME."],
  [{ EMBEDDING_API_KEY: "sk-stray" }, "or remove EMBEDDING_API_KEY."],
])("%j alone is refused", async (changes, sentence) => {
  const { config } = await hostWorld();
  expect(() => config(changes)).toThrow(sentence);
});

test("its key is a secret, and the Writer's stands in only on the same origin", async () => {
  const { config, model } = await hostWorld();
  const elsewhere = { EMBEDDING_URL: "http://127.0.0.1:1/v1", EMBEDDING_NAME: "mini" };
  expect(config().embedding).toBeUndefined();
  expect(config(elsewhere).embedding.apiKey).toBeUndefined();
  expect(config({ ...elsewhere, EMBEDDING_URL: model.url }).embedding.apiKey).toBe("sk-right-key");
  expect(secretsOf(config({ ...elsewhere, EMBEDDING_API_KEY: "sk-mini" }))).toContain("sk-mini");
});

test("the doctor tries it, and says what to put right without showing its key", async () => {
  const { config, clock } = await hostWorld();
  const embedder = await startEmbedder({ apiKey: "sk-embedders-key" });
  async function consult(changes) {
    const lines = [];
    const print = (line) => lines.push(line);
    await runDoctor(config({ ...embedder.env, ...changes }), { clock, print });
    return lines.find((line) => line.includes("The Embedder"));
  }

  expect(await consult()).toMatch(/^ok .*scripted-embedder, answers with vectors of 384 numbers/);
  expect(await consult({ EMBEDDING_NAME: "other" })).toMatch(/^FAIL .*correct EMBEDDING_NAME/);
  const refused = await consult({ EMBEDDING_API_KEY: "sk-mistyped-key" });
  expect(refused).toMatch(/correct EMBEDDING_API_KEY.*Incorrect API key provided/);
  expect(refused).not.toContain("sk-mistyped-key");
  embedder.fails({ status: 501 });
  expect(await consult()).toContain("llama.cpp with --embeddings");
});
