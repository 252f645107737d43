import { expect, test } from "vitest";
import { listModels } from "../../src/models/http/list-models.ts";
import { connect, never } from "./setup.ts";

test("lists each model with the context that it is served with", async () => {
  const models = [
    "bare",
    { id: "routed", context_length: 200_000 },
    { id: "vllm", max_model_len: 8192, context_length: null },
    { id: "llama", meta: { n_ctx: 4096, n_ctx_train: 131_072 } },
    { id: "older llama", meta: { n_ctx_train: 131_072 } },
  ];
  const { model } = await connect({ server: { models, apiKey: "sk-1" } });

  expect(await listModels({ url: model.url, apiKey: "sk-1" }, never)).toStrictEqual([
    { id: "bare" },
    { id: "routed", context: 200_000 },
    { id: "vllm", context: 8192 },
    { id: "llama", context: 4096 },
    { id: "older llama" },
  ]);
});

test.each([
  ["a missing key", { apiKey: "sk-1" }, "", "unauthorized"],
  ["a wrong path", {}, "/elsewhere", "unreachable"],
  ["a list without ids", { models: [{ name: "x" }] }, "", "bad_response"],
])("%s is a named fault", async (_, server, path, fault) => {
  const { model } = await connect({ server });
  await expect(listModels({ url: model.url + path }, never)).rejects.toMatchObject({ fault });
});

test("gives up after 15 seconds", async () => {
  const { model, clock } = await connect();
  const listed = listModels({ url: model.url }, never, { clock });
  clock.advance(15_000);
  await expect(listed).rejects.toThrow("The model list did not arrive within 15 seconds.");
});
