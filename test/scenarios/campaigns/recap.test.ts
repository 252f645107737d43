import Keyv from "keyv";
import { expect, onTestFinished, test, vi } from "vitest";
import { changeServer, newId } from "../../../src/servers/library/servers.ts";
import { openDatabase } from "../../../src/storage/database.ts";
import { createStore } from "../../../src/storage/store.ts";
import { NO_COOLDOWNS } from "../../../src/story/fragments/cooldowns.ts";
import { childMessage, rootMessage } from "../../../src/story/message.ts";
import { filler } from "../../support/filler.ts";
import { countTokens } from "../../support/model/request.ts";
import { storedIn } from "../../support/old-databases.ts";
import { PLURALKIT, proxy } from "../../support/proxies.ts";
import { openTable } from "../../support/table.ts";

const isRecap = ({ last }) => last.includes("lived through");
const long = (text) => `${text} ${filler("qz~~~ ", 300, text)}`;

/** A campaign that starts in a tavern. Every answer from Mirel names the last word that she heard. */
async function openSaga(options) {
  const table = await openTable({
    cast: ["Mirel"],
    start: "title:Tavern",
    set: "stream:final",
    ...options,
    env: { MODEL_CONTEXT: "8192", PLAYER_STARTS_PER_MINUTE: "1000", ...options?.env },
  });
  const { ana, ben, guild, model, discord, settled, wait } = table;
  const recaps = () => model.requests.filter(isRecap);
  const answer = (request) => {
    if (request.tool) return {};
    return isRecap(request) ? `Retold ${recaps().length}.` : `Reply ${model.requests.length}.`;
  };
  model.otherwise(answer);
  if (options?.campaign !== false) await ana.runs("/campaign start name:Saga");
  async function runsIn(channel, person, line, extra) {
    const answered = await person.run(channel, line, extra);
    await settled();
    discord.advance(5000);
    return answered;
  }
  return {
    ...table,
    ...{ recaps, runsIn, answer },
    tavern: table.channel,
    async opens(title, settings) {
      const channel = guild.addChannel(title.toLowerCase(), settings);
      await runsIn(channel, ana, "/scene start", { character: "Mirel", title });
      await runsIn(channel, ana, "/scene set stream:final");
      await runsIn(channel, ana, "/campaign join campaign:Saga");
      return channel;
    },
    async says(channel, person, text, reply) {
      if (reply) model.writes(reply);
      const post = person.say(channel, text);
      await wait(5);
      discord.advance(5000);
      return post;
    },
    /** All that a recap shows, and what the model was given for it. */
    async recap(person = ben, channel = table.channel, extra = {}) {
      const before = recaps().length;
      const asking = person.run(channel, "/recap", { campaign: true, ...extra });
      // The bot defers its answer by its own clock.
      await table.tick(2);
      const answered = await asking;
      await settled();
      discord.advance(5000);
      const messages = [answered.message, ...answered.followUps];
      expect(messages.every(({ ephemeral }) => ephemeral)).toBe(true);
      const files = messages.flatMap((it) => it.files.map(({ data }) => String(data)));
      const requests = recaps().slice(before);
      return {
        shown: [...messages.map(({ text }) => text), ...files].join("\n"),
        asked: requests.map(({ text }) => text).join("\n"),
        requests,
      };
    },
  };
}

const marksIn = (text) => text.match(/\b[A-Z]{4,}\b/g) ?? [];

test("each half of a split party is told its own story, in order and with where", async () => {
  const { ana, ben, tavern, opens, says, recap, runsIn, restart } = await openSaga();
  const cellar = await opens("Cellar");
  await says(tavern, ana, "BEFORE");
  await says(tavern, ben, long("ARRIVES"), "Mirel is WARM.");
  await says(tavern, ana, "OVERHEARD");
  await says(tavern, ben, "LEAVES", "Take the LAMP.");
  await says(tavern, ana, long("UPSTAIRS"), "The mayor is a TRAITOR.");
  await says(cellar, ben, "DOWNSTAIRS", "Here are BONES.");
  await says(tavern, ana, "WAITS");
  await says(tavern, ben, "RETURNS");
  await says(tavern, ana, "AFTER");
  const { message } = await runsIn(cellar, ana, "/scene end");
  expect((await ana.presses(message, message.buttons[0])).text).toMatch(/ended/);
  await restart();

  const bens = await recap(ben);
  expect(marksIn(bens.asked).join(" ")).toBe(
    "ARRIVES WARM OVERHEARD LEAVES LAMP DOWNSTAIRS BONES RETURNS",
  );
  expect(bens.asked.match(/^\[\w+\]$/gm)).toEqual(["[Tavern]", "[Cellar]", "[Tavern]"]);
  expect(bens.shown).toMatch(/What Ben has lived through.*Tavern.*<t:\d+:D>.*Cellar.*Retold 1\./s);
  expect(bens.shown).toContain(`<#${cellar.id}>`);
  expect(bens.shown).not.toMatch(/excerpts|left out|no campaign/);

  const anas = await recap(ana);
  expect(marksIn(anas.asked)).toContain("TRAITOR");
  expect(anas.asked + anas.shown).not.toMatch(/DOWNSTAIRS|BONES|Cellar/);
});

test("a channel that the player cannot read, or that has an age limit which this one lacks, is left out", async () => {
  const { ana, ben, tavern, opens, says, recap } = await openSaga();
  const vault = await opens("Vault");
  const den = await opens("Den", { nsfw: true });
  await says(tavern, ben, "HELLO");
  await says(tavern, ana, "MEANWHILE");
  await says(vault, ben, "GOLD");
  await says(tavern, ben, "AGAIN");
  await says(den, ben, "SMOKE");
  expect(marksIn((await recap(ben, den)).shown)).toEqual(["HELLO", "GOLD", "AGAIN", "SMOKE"]);

  vault.deny(ben, "ViewChannel");
  const { shown } = await recap(ben, tavern);
  expect(marksIn(shown)).toEqual(["HELLO", "AGAIN"]);
  expect(shown).toContain("Scenes are left out");
  expect(shown).not.toMatch(/Vault|Den/);
  // She never played in those, and so is not told that there are any.
  expect((await recap(ana, tavern)).shown).not.toContain("left out");
});

test("an archived thread keeps its age limit, though Discord stops answering", async () => {
  const { ana, ben, guild, discord, tavern, says, recap, runsIn, restart } = await openSaga();
  const nook = guild.addChannel("den", { nsfw: true }).addThread("nook");
  await runsIn(nook, ana, "/scene start character:Mirel title:Nook campaign:Saga");
  await says(nook, ben, "SMOKE");
  await ana.presses((await runsIn(nook, ana, "/scene end")).message, "End the scene");
  nook.archive();
  await restart();
  await says(tavern, ben, "HELLO");
  discord.failNext({ method: "GET", path: `/channels/${nook.id}$`, status: 500, times: 20 });
  expect(marksIn((await recap(ben, tavern)).shown)).toEqual(["HELLO"]);
});

test("it follows a member who plays as themselves through a new server name", async () => {
  const { ben, tavern, opens, says, recap, runsIn } = await openSaga();
  const road = await opens("Road");
  await says(tavern, ben, "FIRST");
  ben.nick = "Benny";
  await runsIn(road, ben, "/persona set name:Rook");
  await says(road, ben, "OTHER");
  await runsIn(road, ben, "/persona clear");
  await says(road, ben, "SECOND");
  expect(marksIn((await recap(ben, tavern)).shown)).toEqual(["FIRST", "SECOND"]);
});

test("it follows the character, through a persona or a proxy, and not the member", async () => {
  const { ben, tavern, opens, says, recap, runsIn, wait } = await openSaga();
  const [road, port] = [await opens("Road"), await opens("Port")];
  await runsIn(tavern, ben, "/persona set name:Rook description:Tall");
  await says(tavern, ben, "FIRST");
  await says(road, ben, "SECOND");
  await runsIn(port, ben, "/persona set name:Vale description:Short");
  await says(port, ben, "OTHER");
  // A change of persona in one scene is a change of character, as it is for their pack.
  await runsIn(tavern, ben, "/persona set name:Vale description:Short");
  await says(tavern, ben, "THIRD");

  const { shown } = await recap(ben, road);
  expect(marksIn(shown)).toEqual(["FIRST", "SECOND"]);
  expect(shown).toMatch(/as another character is left out.*What Rook has/s);
  for (const channel of [tavern, port]) {
    expect(marksIn((await recap(ben, channel)).shown)).toEqual(["OTHER", "THIRD"]);
  }

  proxy(tavern, PLURALKIT, ben, "Wren", "PROXIED");
  await wait(5);
  await wait(5);
  expect(marksIn((await recap(ben, tavern)).shown)).toEqual(["PROXIED"]);
});

test("it holds nothing that the table did not see, nor any other branch", async () => {
  const { ana, ben, tavern, model, says, recap, wait } = await openSaga();
  await says(tavern, ben, long("KNOCKS"), "Come INSIDE. <!-- HIDDEN -->");
  await ben.runs("/whisper", { character: "Mirel", text: "WHISPERED" });
  await ben.runs("/roll dice:1d20 secret:true for:SECRETLY");
  await says(tavern, ben, "SITS", "Something GRUESOME.");
  await wait(10);
  await ben.runs("/x");
  await says(tavern, ben, "ORDERS", "A DISCARDED take.");
  model.writes("The KEPT take.");
  await ana.runs("/reply regenerate");

  const seen = ["KNOCKS", "INSIDE", "SITS", "ORDERS", "KEPT"];
  expect(marksIn((await recap()).asked)).toEqual(seen);
  model.fails({ status: 401 });
  const { shown } = await recap();
  expect(shown).toContain("The model gave no recap");
  expect(marksIn(shown)).toEqual(seen);
});

test("outside a campaign it covers the scene, and one who has not played is told so", async () => {
  const greeter = { name: "Mirel", first_mes: "Be WELCOME." };
  const { ana, ben, tavern, says, recap } = await openSaga({ campaign: false, cast: [greeter] });
  await says(tavern, ben, "HELLO");
  const { shown, requests } = await recap();
  expect([marksIn(shown), requests]).toEqual([["WELCOME", "HELLO"], []]);
  expect(shown).toContain("in no campaign");
  expect((await recap(ana)).shown).toContain("nothing to tell of Ana yet");
});

test("it is written in the reader's language, and counts toward their limit", async () => {
  const { ben, tavern, says, recap } = await openSaga({ env: { PLAYER_STARTS_PER_MINUTE: "2" } });
  await says(tavern, ben, "She goes down to the river and looks for the BOAT that is there.");
  expect((await recap(ben, tavern, { language: "deutsch" })).asked).toContain("in German.");
  const { shown, requests } = await recap(ben, tavern, { language: "deutsch" });
  expect([marksIn(shown), requests]).toEqual([["BOAT"], []]);
  expect(shown).toMatch(/minute/);
});

test("it is written again if a post of another scene is deleted meanwhile", async () => {
  const table = await openSaga();
  const { ben, tavern, opens, says, model, answer, recaps, discord, settled } = table;
  const post = await says(await opens("Cellar"), ben, "My ADDRESS.");
  await says(tavern, ben, long("HELLO"));
  let release;
  const started = new Promise((start) =>
    model.otherwise(async (request) => {
      model.otherwise(answer);
      start();
      await new Promise((resolve) => {
        release = resolve;
      });
      return answer(request);
    }),
  );
  const asking = ben.run(tavern, "/recap campaign:true");
  await started;
  ben.delete(post);
  await discord.delivered();
  await vi.waitUntil(
    async () => !JSON.stringify(await storedIn(table.house.env.DATABASE_URL)).includes("ADDRESS"),
  );
  release();
  await settled();
  expect((await asking).text).toContain("Retold 2.");
  expect(recaps().map(({ text }) => text.includes("ADDRESS"))).toEqual([true, false]);
});

/** Adds a scene for each title, with 1,000 messages by Ben and Mirel. `vary` may change each. */
async function addLongScenes({ house, guild, ben, clock }, titles, vary) {
  await house.troupe.stop();
  const database = await openDatabase(house.env.DATABASE_URL);
  const store = createStore(database, clock);
  const tavern = await store.scenes.require((await store.scenes.keys())[0]);
  for (const [index, title] of titles.entries()) {
    const scene = { ...tavern, id: newId(), title, channelId: guild.addChannel(`act-${index}`).id };
    const witnesses = scene.cast.map(({ characterId }) => characterId);
    const speaker = { id: witnesses[0], name: "Mirel", avatarUrl: "" };
    const messages = [rootMessage(0)];
    for (let id = 1; id <= 1000; id++) {
      const at = Date.UTC(2020, 0, 1 + 7 * index) + id * 1000;
      const text = `Post s${index}m${id} ${"goes on and on ".repeat(12)}`;
      const line = { postId: `${id}`, authorId: ben.id, name: "Ben", text, at };
      const reply = { speaker, text, exchange: id / 2, turn: 0, cooldowns: NO_COOLDOWNS };
      const content = id % 2 ? { kind: "round", lines: [line] } : { kind: "reply", ...reply };
      messages.push(vary(childMessage(messages.at(-1), { ...content, witnesses }, id, at), index));
    }
    await store.messages.setMany(messages.map((it) => [[scene.id, it.id], it]));
    const players = [{ memberId: ben.id, name: "Ben" }];
    // Nothing is posted for a saved scene, which spares the simulator 10,000 replies.
    const story = { head: 1000, lastMessage: 1000, players, status: "saved" };
    await store.addScene({ ...scene, ...story }, (it) => ({ ...it }));
    const withScene = (it) => ({ ...it, sceneIds: [...it.sceneIds, scene.id] });
    await changeServer(store, guild.id, (server) => ({
      ...withScene(server),
      campaigns: server.campaigns.map(withScene),
    }));
  }
  await database.disconnect();
  house.discord.advance(10_000);
  await house.start();
  await house.settled();
}

test("20 scenes and 20,000 messages take four calls that fit, and only chapters that the table could read", async () => {
  const table = await openSaga();
  const { recap, model, answer, recaps } = table;
  const titles = Array.from({ length: 20 }, (_, index) => `Act${index}`);
  await addLongScenes(table, titles, (message, index) => {
    const { id } = message;
    if (index === 1 && id === 150) return { ...message, text: "Hm. <!-- HIDDEN -->" };
    if (id % 100 !== 0 || id === 1000 || index === 3) return message;
    const edited = index === 2 && id === 200;
    const secret = (index === 1 || index === 2) && id === 200 ? "HIDDEN" : "";
    const text = `Chapter s${index}c${id} ${secret} ${"tells of much ".repeat(30)}`;
    const arc = {
      after: 0,
      level: 1,
      text: `Arc s${index}a ${index && index < 3 ? "HIDDEN" : ""}`,
    };
    return {
      ...message,
      chapter: { after: id - 100, text, edited },
      arcs: id === 700 ? [arc] : [],
    };
  });
  const reads = vi.spyOn(Keyv.prototype, "getMany");
  onTestFinished(() => reads.mockRestore());

  const { shown, asked, requests } = await recap();
  expect(requests).toHaveLength(4);
  for (const { text, body } of requests)
    expect(countTokens(text) + body.max_tokens).toBeLessThanOrEqual(8192);
  expect(Math.max(...reads.mock.calls.map(([keys]) => keys.length))).toBeLessThanOrEqual(100);
  expect([...new Set(asked.match(/Act\d+/g))]).toEqual(titles);
  expect([...new Set(shown.match(/Act\d+/g))]).toEqual(titles);
  for (const mark of ["s0a", "s0c800", "s0c900", "s1c100", "s3m1", "s3m501", "s19a", "s19m1000"])
    expect(asked).toContain(`${mark} `);
  expect(asked).not.toMatch(/HIDDEN|s0c100 /);
  expect(shown).toMatch(/made from excerpts.*1 of 4.*Retold 1.*4 of 4.*Retold 4/s);

  // A model that fails half way leaves what it wrote, and the rest comes as it is.
  model.otherwise((request) => (recaps().length > 6 ? "" : answer(request)));
  const broken = await recap();
  expect(broken.requests).toHaveLength(3);
  expect(broken.shown).toMatch(/Retold 5.*Retold 6.*gave no recap.*== Act19, .*s19m1000/s);
  expect(broken.shown).not.toMatch(/HIDDEN|s0a/);
}, 60_000);
