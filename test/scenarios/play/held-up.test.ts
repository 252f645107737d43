import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DiscordChannelSync } from "../../../src/bot/posting/channel-sync.ts";
import { Traffic } from "../../../src/bot/traffic.ts";
import { WorkSlots } from "../../../src/scenes/slots.ts";
import { openStory, TRUST, toldTo } from "../../support/branching.ts";

const STATE_SIGN = "-# Troupe is first noting what the last reply changed.";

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

  test("a sign that a crash left up is taken down at the restart", async () => {
    const { ana, house, queues, sign, notices, settled } = await updating();
    const { answer } = await queues(ana, "/reply regenerate");
    await sign(STATE_SIGN);
    // A shutdown would take the sign down itself. A crash does not get that far.
    const syncs = ["sync", "dropDraft"].map((it) =>
      vi.spyOn(DiscordChannelSync.prototype, it).mockResolvedValue(),
    );
    await house.troupe.stop();
    for (const spy of syncs) spy.mockRestore();
    expect((await answer).text).toContain("restarting");
    expect(notices()).toEqual([STATE_SIGN]);
    await house.start();
    await settled();
    expect(notices()).toEqual([]);
  });
});
