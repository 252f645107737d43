import { expect } from "vitest";
import { openCompany } from "./company.ts";
import { yesNo } from "./decisions.ts";
import { field } from "./directing.ts";
import { editing, feedback, patches } from "./editing.ts";
import { rowsOf } from "./privacy.ts";
import { allPages, isSummary, value } from "./state.ts";

export const ADDRESS = "I live at 12 Quince Lane.";
export const SECRET = /quince/i;

/** Resolves once a check of the database holds. */
export const saved = (check) => expect.poll(check, { timeout: 20_000, interval: 10 }).toBe(true);

const FRAGMENTS = [
  yesNo("luck", { state_template: "{{recent_history}}\n{{last_message}}" }),
  field("omen"),
  editing("polish"),
  feedback("advice"),
  value("weather"),
];

/** A scene with every pass on, whose models repeat the address wherever that is not story. */
export async function openGossips(options) {
  const table = await openCompany(FRAGMENTS, {
    cast: ["Mirel", "Brask"],
    server: "feedback:true",
    ...options,
  });
  const { ana, model, judge, channel } = table;
  const answerTo = (request) => {
    const echo = SECRET.test(request.text) ? "Mind Quince Lane." : "Mind the step.";
    if (isSummary(request)) return `So far: a tale. Mirel listened to it. ${echo}`;
    const speaking_plan = ["Mirel", "Brask"].map((speaker) => ({ speaker, cue: echo }));
    const answers = {
      direct_scene: { speaking_plan, omen: echo },
      editor_find_replace: patches([echo, "Nothing."]),
      give_feedback: { advice: echo },
      update_state: { weather: `Rain ${model.requests.length}`, made_up: echo },
    };
    return answers[request.tool] ?? `Reply ${model.writerRequests.length}.`;
  };
  model.otherwise(answerTo);

  /** Every page and prompt that the Inspector has of the exchange that answered a post. */
  async function inspected(post) {
    const open = async () => (await ana.runs(`/inspect message:${post.id}`)).message;
    const texts = [await allPages(ana, { message: await open() })];
    for (const { label } of (await open()).selects[0].options) {
      const message = await open();
      await ana.picks(message, "Look closer", label);
      texts.push(await allPages(ana, { message }));
      if (!message.buttons.includes("Prompt")) continue;
      const answer = await ana.presses(message, "Prompt");
      texts.push(answer.text, answer.message.files[0]?.data.toString());
    }
    return texts.join("\n");
  }

  const rowsWith = async (pattern = SECRET) =>
    (await rowsOf(table)).filter((row) => pattern.test(row.value)).map(({ key }) => key);

  /** Call it at a deletion. What it returns gives the models' later requests that hold the address. */
  function listen() {
    const [chats, judged] = [model.requests.length, judge.requests.length];
    return () =>
      [
        ...model.requests.slice(chats).map(({ body }) => JSON.stringify(body)),
        ...judge.requests.slice(judged).map(({ situation }) => situation),
      ].filter((text) => SECRET.test(text));
  }

  return {
    ...table,
    answerTo,
    inspected,
    rowsWith,
    listen,
    /** Stops the bot for as long as `meanwhile` takes. */
    async down(meanwhile) {
      await table.house.troupe.stop();
      meanwhile();
      table.discord.advance(10_000);
      await table.house.start();
      await table.settled();
    },
    kindsWith: async () => [...new Set((await rowsWith()).map((key) => /:(\w+)/.exec(key)[1]))],
    /** The address is in no row, in nothing that models are sent next, and nothing that Troupe says. */
    async expectGone() {
      expect(await rowsWith()).toEqual([]);
      const heard = listen();
      const earlier = new Set(channel.log.keys());
      await ana.runs("/reply regenerate");
      await ana.says("Onward.");
      const shown = [await ana.runs("/scene export"), await ana.runs("/scene summary")];
      expect(heard()).toEqual([]);
      const said = [...channel.log.values()].filter(({ id }) => !earlier.has(id));
      const files = shown.flatMap(({ message }) => message.files.map(({ data }) => String(data)));
      expect([...said.map(({ text }) => text), ...files].join("\n")).not.toMatch(SECRET);
      expect(await rowsWith()).toEqual([]);
    },
  };
}
