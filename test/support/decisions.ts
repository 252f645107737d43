import { openTable } from "./table.ts";

const prefixed = (keys) =>
  Object.fromEntries(Object.entries(keys).map(([key, value]) => [`decision_${key}`, value]));

/** A decision as a file has it. Its keys go without `decision_`, and outcome X guides "[id X]". */
function decision(id, { cooldown = 0, label = id[0].toUpperCase() + id.slice(1), ...keys }) {
  const outputs = Object.keys(keys.criteria).map((name) => [name, `[${id} ${name}]`]);
  return {
    id,
    label,
    field_type: "decision",
    cooldown_turns: cooldown,
    ...prefixed({
      state_template: "{{last_message}}",
      instructions: `${id}?`,
      outputs: Object.fromEntries(outputs),
      ...keys,
    }),
  };
}

/** It is rolled, unless it has a `threshold`. */
export const yesNo = (id, keys = {}) =>
  decision(id, {
    type: "noul",
    resolution: "threshold" in keys ? "threshold" : "roll",
    criteria: { true: "It does", false: "It does not" },
    ...keys,
  });

export const choice = (id, resolution, names, keys) =>
  decision(id, {
    type: "choice",
    resolution,
    criteria: Object.fromEntries(names.map((name) => [name, `It is ${name}`])),
    ...keys,
  });

export const score = (id, resolution, levels, keys) =>
  decision(id, { type: "score", resolution, criteria: levels, ...keys });

export const cardWith = (name, interactive, more) => ({
  name,
  extensions: { orb: { fragments: { interactive } } },
  ...more,
});

/** The outcomes whose guidance a request carries, such as "lock true". */
export const outcomesIn = ({ text }) =>
  [...text.matchAll(/\[([\w-]+ [\w-]+)\]/g)].map(([, outcome]) => outcome);

/** A scene whose Judge finds everything even, and whose cast answers "Reply 1.", "Reply 2."… */
export async function openCourt(fragments, options) {
  // Drafts would only spend the webhook's rate limit.
  const set = `stream:final ${options?.set ?? ""}`.trim();
  const table = await openTable({ judge: true, cast: ["Mirel"], fragments, ...options, set });
  const { ana, judge, model } = table;
  judge?.answers(({ options }) => options.map(() => 1 / options.length));
  model.otherwise(({ tool }) => (tool ? {} : `Reply ${model.writerRequests.length}.`));

  const inspect = async () => (await ana.runs("/inspect")).message;
  return {
    ...table,
    inspect,
    /** What the latest Writer was told. */
    outcomes: () => outcomesIn(model.writerRequests.at(-1)),
    /** What the Judge was last shown. */
    situation: () => judge.requests.at(-1).situation,
    /** The Inspector's reason codes, by the label of what was skipped. */
    skips: async () => {
      const lines = (await readPages(ana, await inspect())).matchAll(/^- (.+?): .* `(\w+)`$/gm);
      // Those skipped for one reason share a line.
      const each = ([, labels, code]) => labels.split(/, | and /).map((label) => [label, code]);
      return Object.fromEntries([...lines].flatMap(each));
    },
    /** Every page of the Inspector's Decisions. */
    details: async () => {
      const message = await inspect();
      await ana.picks(message, "Look closer", "Decisions");
      return readPages(ana, message);
    },
    /** Has Ana write, and resolves once the round has closed, with its exchange still running. */
    begins: async (text) => {
      ana.posts(text);
      await table.settled();
      await table.tick(1);
    },
  };
}

async function readPages(person, message) {
  const pages = [message.text];
  const count = Number(/Page 1 of (\d+)/.exec(message.text)?.[1] ?? 1);
  while (pages.length < count) {
    await person.presses(message, "Next");
    pages.push(message.text);
  }
  return pages.join("\n");
}
