import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DiscordChannelSync } from "../../../src/bot/posting/channel-sync.ts";
import { Traffic } from "../../../src/bot/traffic.ts";
import { WorkSlots } from "../../../src/scenes/slots.ts";
import { openStory, TRUST, toldTo } from "../../support/branching.ts";
import { allPages, isSummary } from "../../support/state.ts";

const STATE_SIGN = "-# Troupe is first noting what the last reply changed.";
const SUMMARY_SIGN = "-# Troupe is first summarising the story so far.";

async function open(options) {
  const holdUps = vi.spyOn(DiscordChannelSync.prototype, "showHoldUp");
  const turns = vi.spyOn(WorkSlots.prototype, "runWhenFree");
  onTestFinished(() => [holdUps, turns].map((spy) => spy.mockRestore()));
  const table = await openStory({ set: "stream:final wait:0", ...options });
  const { channel, discord, tick } = table;
  const heldUp = () => vi.waitUntil(() => holdUps.mock.lastCall?.[1], 20_000);
  return {
    ...table,
    heldUp,
    async synced() {
      await holdUps.mock.contexts.at(-1).sync(holdUps.mock.lastCall[0]);
      await discord.delivered();
    },
    /** Starts a command, and resolves once it waits its turn. Its `answer` is still to come. */
    async queues(person, line) {
      const before = turns.mock.calls.length;
      const answer = person.run(channel, line);
      await vi.waitUntil(() => turns.mock.calls.length > before, 20_000);
      return { answer };
    },
    /** The waiting post, a second after somebody has begun to wait. */
    async sign(text) {
      await heldUp();
      await tick(1);
      return discord.until(() => channel.messages.find(({ content }) => content === text));
    },
  };
}

describe("while state is updated", () => {
  async function updating(options) {
    const table = await open({ fragments: [TRUST], ...options });
    const update = table.model.writes("One.").holds("update_state");
    table.ana.posts("Well?");
    await update.started;
    table.model.otherwise(({ tool }) => (tool ? {} : "Two."));
    return { ...table, update };
  }

  test("nothing is said if nobody waits", async () => {
    const { update, channel, tick, settled } = await updating();
    const before = channel.log.size;
    await tick(60);
    await update.answer({});
    await settled();
    expect(channel.log.size).toBe(before);
  });

  test("a round waits with a sign, and is answered with the new state", async () => {
    const { ben, update, sign, told, story, notices, settled } = await updating();
    ben.posts("And?");
    expect((await sign(STATE_SIGN)).buttons).toEqual(["Stop"]);
    await update.answer({ trust: "grudging" });
    await settled();
    expect(told()).toContain("grudging");
    expect([story().at(-1), notices()]).toEqual(["Mirel: Two.", []]);
  });

  test("the sign's Stop says what it stopped, and the round is kept for /go", async () => {
    const { ben, update, sign, told, story, notices } = await updating();
    ben.posts("And the key?");
    const stopped = await ben.presses(await sign(STATE_SIGN), "Stop");
    await update.cancelled;
    expect(toldTo(stopped)).toMatch(/^Stopped the update of state.*New messages are kept/);
    expect(notices()).toEqual(["-# The cast waits until someone writes, or uses `/go`."]);
    await ben.runs("/go");
    expect(told()).toContain("And the key?");
    expect(story().at(-1)).toBe("Mirel: Two.");
  });

  test.each([
    ["/reply regenerate", "Writing a new take."],
    ["/reply continue", "The cast goes on."],
    ["/cast speak character:Mirel", "Mirel"],
  ])("%s waits with a sign, and is then done", async (line, words) => {
    const { ana, update, queues, sign, story, notices, settled } = await updating();
    const { answer } = await queues(ana, line);
    await sign(STATE_SIGN);
    await update.answer({});
    expect((await answer).text).toContain(words);
    await settled();
    expect([story().at(-1), notices()]).toEqual(["Mirel: Two.", []]);
  });

  test("commands that waited go in order, and before a round that was due first", async () => {
    const { ana, ben, update, heldUp, queues, model, told, settled } = await updating();
    ben.posts("And?");
    await heldUp();
    const narrations = [];
    for (const text of ["Rain.", "Thunder.", "Dark."])
      narrations.push(await queues(ana, `/narrate text:${text}`));
    const last = await queues(ana, "/reply continue");
    await update.answer({});
    await Promise.all(narrations.map(({ answer }) => answer));
    expect((await last.answer).text).toBe("The cast goes on.");
    await settled();
    expect(told()).toMatch(/Rain\..*Thunder\..*Dark\..*And\?/s);
    expect(model.writerRequests).toHaveLength(2);
  });

  test("a command that cannot be done is refused without waiting", async () => {
    const { ana, ben, channel, update, queues, settled } = await updating();
    const refusal = async (person, line) => (await person.run(channel, line)).text;
    expect(await refusal(ana, "/reply edit text:One.")).toContain("The text is the same");
    expect(await refusal(ana, "/reply undo back:true")).toMatch(/no undo|nothing/i);
    const { answer } = await queues(ana, "/reply regenerate");
    expect(await refusal(ben, "/reply continue")).toContain("already asked for a reply");
    await update.answer({});
    await answer;
    await settled();
  });

  test.each(["/reply stop", "/x"])(
    "%s calls off the reply that a command waits for",
    async (line) => {
      const { ana, ben, model, queues } = await updating();
      const { answer } = await queues(ana, "/reply regenerate");
      const stopped = await ben.runs(line);
      expect(stopped.text.includes("called off")).toBe(line === "/reply stop");
      expect((await answer).text).toBe("That was stopped before it began.");
      expect(model.writerRequests).toHaveLength(1);
    },
  );

  test("near the request limit the sign waits for room", async () => {
    const { ben, update, heldUp, sign, tick, notices, settled, synced } = await updating();
    const room = vi.spyOn(Traffic.prototype, "hasRoom", "get").mockReturnValue(false);
    onTestFinished(() => room.mockRestore());
    ben.posts("And?");
    await heldUp();
    await tick(5);
    await synced();
    expect(notices()).toEqual([]);
    room.mockReturnValue(true);
    await sign(STATE_SIGN);
    await update.answer({});
    await settled();
  });
});

describe("while a summary is written", () => {
  const padded = (text) => `${text} `.padEnd(200, "and so on ").trim();
  const marksIn = (text) => [...new Set(text.match(/mark\d+\b/g))];

  /** Ana plays until a summary is begun. No summary is answered until the test says so. */
  async function summarising() {
    const table = await open({ env: { MODEL_CONTEXT: "4096" } });
    const { ana, model } = table;
    const summaries = [];
    const written = [];
    model.otherwise((request, reply) => {
      if (!isSummary(request)) return request.tool ? {} : `Reply ${model.requests.length}.`;
      summaries.push({
        cancelled: new Promise((resolve) => reply.response.on("close", resolve)),
        answer() {
          reply.send(`So far: ${marksIn(request.text).join(" ")}`);
          reply.end();
        },
      });
      return reply;
    });
    const posts = () => ana.posts(padded(written[written.push(`mark${written.length}`) - 1]));
    /** Resolves once nothing runs any more, or another summary has been asked for. */
    async function rested(count = summaries.length) {
      let idle = false;
      void table.settled().then(() => (idle = true));
      await vi.waitUntil(() => idle || summaries.length > count, { timeout: 20_000, interval: 5 });
    }
    while (summaries.length === 0) {
      posts();
      await rested();
    }
    const lastPrompt = () => model.writerRequests.findLast((it) => !isSummary(it)).text;
    return {
      ...table,
      summaries,
      posts,
      rested,
      forgotten: () => written.filter((it) => !marksIn(lastPrompt()).includes(it)),
      /** Plays on until the summary is begun again, and posts a round that has to wait for it. */
      async crowdsOut() {
        while (summaries.length === 1) {
          posts();
          await rested();
        }
        posts();
        await table.heldUp();
      },
    };
  }

  test("a round takes over, and the summary is tried again only when it need not give way", async () => {
    const { ana, summaries, posts, rested, crowdsOut, story, notices, settled } =
      await summarising();
    posts();
    await summaries[0].cancelled;
    await rested(1);
    expect([story().at(-1), notices()]).toEqual([expect.stringContaining("Mirel"), []]);
    expect(summaries).toHaveLength(1);
    await crowdsOut();
    summaries[1].answer();
    await settled();
    expect(summaries).toHaveLength(2);
    expect((await ana.runs("/scene summary")).text).toContain("So far: mark0");
  });

  test("a command takes over, but not one that is refused, nor a correction", async () => {
    const { ana, channel, summaries, lastReply, settled } = await summarising();
    let cancelled = false;
    void summaries[0].cancelled.then(() => (cancelled = true));
    await ana.run(channel, "/reply undo back:true");
    expect((await ana.run(channel, "/state add fragment:notes text:winter")).text).toContain(
      "Saved",
    );
    expect(cancelled).toBe(false);

    expect((await ana.run(channel, "/reply regenerate")).text).toBe("Writing a new take.");
    await summaries[0].cancelled;
    await settled();
    expect(lastReply().buttons).toContain("2/2");
  });

  test("the Inspector says that it gave way", async () => {
    const { ana } = await summarising();
    await ana.runs("/scene checkpoint");
    expect(await allPages(ana, await ana.runs("/inspect"))).toContain("It gave way to the table");
  });

  test("a busy table waits with a sign before any story would leave the prompt", async () => {
    const { summaries, crowdsOut, sign, forgotten, story, notices, settled } = await summarising();
    await crowdsOut();
    expect(summaries).toHaveLength(2);
    expect(forgotten()).toHaveLength(1);
    await sign(SUMMARY_SIGN);
    summaries.at(-1).answer();
    await settled();
    expect([forgotten(), notices()]).toEqual([[], []]);
    expect(story().at(-1)).toContain("Mirel");
  });

  test("a stopped summary is written before a reply that would lack the story", async () => {
    const table = await summarising();
    const { ana, summaries, crowdsOut, sign, posts, rested, forgotten, tick, settled } = table;
    await crowdsOut();
    const stopped = await ana.presses(await sign(SUMMARY_SIGN), "Stop");
    expect(toldTo(stopped)).toMatch(/^Stopped the summary/);

    await ana.runs("/scene set rounds:go");
    for (let i = 0; i < 20; i++) posts();
    await settled();
    const count = summaries.length;
    await ana.run(table.channel, "/go");
    await rested(count);
    expect(table.story().at(-1)).toContain("Ana");
    await tick(1);
    await table.discord.until(() => table.notices().includes(SUMMARY_SIGN));
    table.model.otherwise((it) =>
      isSummary(it) ? `So far: ${marksIn(it.text).join(" ")}` : "Mm.",
    );
    summaries.at(-1).answer();
    await settled();
    expect([forgotten(), table.notices()]).toEqual([[], []]);
  });
});

describe("during /scene compress", () => {
  async function compressing() {
    const table = await open();
    const { ana, model, channel, play } = table;
    await play([ana, "A.", "One."], [ana, "B.", "Two."], [ana, "C.", "Three."]);
    const summary = model.streams();
    void ana.run(channel, "/scene compress");
    await summary.started;
    return { ...table, summary };
  }

  test("a round waits with a sign", async () => {
    const { ben, model, summary, sign, told, notices, settled } = await compressing();
    ben.posts("And?");
    await sign(SUMMARY_SIGN);
    model.writes("Four.");
    await summary.send("They counted.");
    await summary.end();
    await settled();
    expect([told(), notices()]).toEqual([expect.stringContaining("They counted."), []]);
  });

  test("a sign that a crash left up is taken down at the restart", async () => {
    const { ana, house, queues, sign, notices, settled } = await compressing();
    const { answer } = await queues(ana, "/reply regenerate");
    await sign(SUMMARY_SIGN);
    // A shutdown would take the sign down itself. A crash does not get that far.
    const syncs = ["sync", "dropDraft"].map((it) =>
      vi.spyOn(DiscordChannelSync.prototype, it).mockResolvedValue(),
    );
    await house.troupe.stop();
    for (const spy of syncs) spy.mockRestore();
    expect((await answer).text).toContain("restarting");
    expect(notices()).toEqual([SUMMARY_SIGN]);
    await house.start();
    await settled();
    expect(notices()).toEqual([]);
  });
});
