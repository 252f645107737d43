import { expect, onTestFinished, test } from "vitest";
import { startModel } from "../../support/model/index.ts";
import { openTable } from "../../support/table.ts";

const MODEL_SAMPLERS = "temperature=1.1, dry_multiplier=0.8, xtc_probability=0.5";

test("the host's samplers go to the Writer alone, under a character's own", async () => {
  const { ana, ben, model, plans } = await openTable({
    cast: ["Mirel", "Oren"],
    server: "judge:chat",
    env: { MODEL_SAMPLERS },
  });
  await ana.runs("/fragment enable fragment:outcome");
  await ana.runs("/character model character:Oren", { samplers: "temperature=0.6 mirostat=2" });
  plans("Mirel", "Oren").weighs({ A: 0.9, B: 0.1 }).writes("One.").writes("Two.");
  await ben.says("Well?");

  const shared = { dry_multiplier: 0.8, xtc_probability: 0.5 };
  expect(model.writerRequests.map(({ body }) => body)).toMatchObject([
    { ...shared, temperature: 1.1 },
    { ...shared, temperature: 0.6, mirostat: 2 },
  ]);
  for (const tool of ["letter", "direct_scene"]) {
    const [{ body }] = model.requestsFor(tool);
    expect(body).not.toHaveProperty("dry_multiplier");
    expect(body.temperature).not.toBe(1.1);
  }
});

test("a server's own Writer gets none of the host's samplers", async () => {
  const env = { MODEL_SAMPLERS, SECRET_KEY: "a".repeat(32), ALLOW_PRIVATE_ENDPOINTS: "true" };
  const { ana } = await openTable({ cast: ["Mirel"], env });
  const own = (await startModel()).writes("Ours.");
  onTestFinished(() => own.close());
  const form = await ana.presses(
    (await ana.runs("/server endpoint role:writer")).message,
    "Set up",
  );
  await form.submit({ URL: own.url, Model: own.name });
  await ana.says("Well?");
  expect(own.writerRequests[0].body).not.toHaveProperty("dry_multiplier");
});

test("the longest unknown sampler is answered with the whole list of known ones", async () => {
  const { ana } = await openTable({ cast: ["Mirel"] });
  const samplers = `${"_".repeat(298)}=1`;
  const { text } = await ana.runs("/character model character:Mirel", { samplers });
  expect(text).toMatch(/is not one of `temperature, .*, seed`\.$/);
});
