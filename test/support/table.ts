import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { readConfig, secretsOf } from "../../src/host/config.ts";
import { createLogger } from "../../src/host/log.ts";
import { ModelClients } from "../../src/servers/endpoints/clients.ts";
import { seededDice } from "../../src/story/dice.ts";
import { startTroupe } from "../../src/troupe.ts";
import { FakeClock } from "./clock.ts";
import { clockOf, skipWaits } from "./discord/client/waits.ts";
import { startDiscord } from "./discord/index.ts";
import { startJudge } from "./judge/index.ts";
import { startModel } from "./model/index.ts";

/** A V2 card as an upload. A string stands for a character with nothing but that name. */
export function cardFile(card) {
  const data = typeof card === "string" ? { name: card } : card;
  const json = JSON.stringify({ spec: "chara_card_v2", spec_version: "2.0", data });
  return { name: "card.json", data: Buffer.from(json) };
}

/** Fragments as an upload. One without a label is labelled with its id, capitalised. */
export function fragmentFile(interactive = [], mood = []) {
  const labelled = (item) => ({ label: item.id[0].toUpperCase() + item.id.slice(1), ...item });
  const json = JSON.stringify({ mood: mood.map(labelled), interactive: interactive.map(labelled) });
  return { name: "fragments.json", data: Buffer.from(json) };
}

/** The real bot on real SQLite, between the simulator and a scripted model, on a fake clock. */
class House {
  clock = new FakeClock();
  /** Everything that the bot logged, parsed. */
  logs = [];
  /** What the dice will show next. After these they are seeded. */
  draws = [];
  /** Without the check, the next start is like one whose model came up later. */
  checksModel = true;
  #dice = seededDice("table");
  #expectedFaults = [];

  async open(env, withJudge) {
    this.folder = await mkdtemp(join(tmpdir(), "troupe-"));
    this.discord = await startDiscord();
    onTestFinished(skipWaits(this.discord));
    this.model = await startModel();
    this.judge = withJudge ? await startJudge() : undefined;
    this.env = {
      DISCORD_TOKEN: this.discord.token,
      DISCORD_API_URL: this.discord.apiUrl,
      MODEL_URL: this.model.url,
      MODEL_NAME: this.model.name,
      DATABASE_URL: `sqlite://${join(this.folder, "data", "troupe.db")}`,
      PLURALKIT_API_URL: "off",
      LOG_LEVEL: "trace",
      ...(withJudge && { JUDGE_URL: this.judge.url, JUDGE_NAME: this.judge.name }),
      ...env,
    };
    onTestFinished(() => this.#close());
  }

  async start() {
    const config = readConfig(this.env);
    const destination = { write: (line) => this.logs.push(JSON.parse(line)) };
    const log = createLogger(config.logLevel, secretsOf(config), destination);
    // The check at start, whose answer tells the client that replies can be streamed.
    const clients = new ModelClients({ clock: this.clock, firstTokenMs: config.firstTokenMs });
    if (this.checksModel && config.writer.url === this.model.url) {
      const writer = { ...config.writer, context: config.context };
      await this.model.greeting(() => clients.check("writer", writer));
    }
    this.troupe = await startTroupe(config, {
      log,
      clients,
      clock: this.clock,
      discordClock: clockOf(this.discord),
      dice: () => this.draws.shift() ?? this.#dice(),
    });
  }

  restart = async (env = {}) => {
    await this.troupe.stop();
    Object.assign(this.env, env);
    this.discord.advance(10_000);
    await this.start();
    await this.settled();
  };

  /** Resolves once the bot has dealt with all that has happened, and with what that caused. */
  settled = async () => {
    for (let seen = -1; seen !== this.discord.sequence; ) {
      seen = this.discord.sequence;
      await this.discord.delivered();
      await this.troupe.idle();
    }
  };

  /** Moves the bot's clock and Discord's, without waiting for what follows. */
  tick = async (seconds) => {
    await this.discord.delivered();
    this.discord.advance(seconds * 1000);
    this.clock.advance(seconds * 1000);
  };

  /** Lets time pass, and waits for what follows. */
  wait = async (seconds) => {
    await this.settled();
    await this.tick(seconds);
    await this.settled();
  };

  /** Any other error in the log fails the test. */
  expectFault = (message) => this.#expectedFaults.push(message);

  /** A member, with verbs that also wait for the bot: `says`, `runs`, `presses`, `picks`. */
  member(guild, channel, name, options) {
    const person = guild.addMember(name, options);
    const settling = async (acting) => {
      const answer = await acting;
      await this.settled();
      // Nobody acts again within Discord's shortest rate limits.
      this.discord.advance(5000);
      if (!answer.modal) return answer;
      const submit = (values) => settling(answer.modal.submit(values));
      return Object.assign(answer, { submit });
    };
    return Object.assign(person, {
      posts: (text, extra) => person.say(channel, text, extra),
      says: async (text, extra) => {
        const message = person.say(channel, text, extra);
        await this.wait(5);
        return message;
      },
      runs: (line, extra) => settling(person.run(channel, line, extra)),
      runsOn: (message, command) => settling(person.runOnMessage(message, command)),
      completes: async (line) => (await person.autocomplete(channel, line)).map((it) => it.name),
      presses: (message, label) => settling(person.press(message, label)),
      pressesId: (message, id) => settling(person.pressCustomId(message, id)),
      picks: (message, select, ...labels) => settling(person.select(message, select, ...labels)),
    });
  }

  async #close() {
    await this.troupe?.stop();
    await rm(this.folder, { recursive: true, force: true });
    const closed = await Promise.allSettled([
      this.discord.close(),
      this.model.close(),
      this.judge?.close(),
    ]);
    const faults = this.logs
      .filter(({ level }) => level >= 50 || level === "error")
      .map(({ msg, err }) => (this.#expectedFaults.includes(msg) ? msg : `${msg}: ${err?.stack}`));
    expect([...new Set(faults)]).toEqual(this.#expectedFaults);
    for (const { reason } of closed) if (reason) throw reason;
  }
}

const PLACES = {
  channel: (guild) => guild.addChannel("stage"),
  thread: (guild) => guild.addChannel("stage").addThread("act one"),
  "forum post": (guild) =>
    guild.addForum("tales").addPost("act one", guild.addMember("Archivist"), "Play here."),
};

/** Another server with its own people. Ana manages it. */
export function addServer(house, { place = "channel", botPermissions } = {}) {
  const guild = house.discord.addGuild("Playhouse", botPermissions && { botPermissions });
  const channel = PLACES[place](guild);
  const join = (name, options) => house.member(guild, channel, name, options);
  return {
    guild,
    channel,
    join,
    ana: join("Ana", { permissions: ["ManageGuild", "ManageChannels"] }),
    ben: join("Ben"),
    /** The story as the channel shows it, without the bot's own remarks. */
    story: () =>
      channel.messages
        .filter(({ fromBot, origin }) => !fromBot && origin.member?.name !== "Archivist")
        .map(({ name, content }) => `${name}: ${content}`),
    /** The newest post by a character. */
    lastReply: () => channel.messages.findLast(({ viaWebhook, ours }) => viaWebhook && ours),
  };
}

/** Has Ana import the cast and start a scene with it, all through commands. */
export async function setScene({ ana }, { cast, set, server, fragments, moods, start = "" }) {
  if (fragments || moods)
    await ana.runs("/fragment import", { file: fragmentFile(fragments, moods) });
  const names = cast.map((card) => card.name ?? card);
  for (const card of cast) await ana.runs("/character import", { file: cardFile(card) });
  if (server) await ana.runs(`/server set ${server}`);
  await ana.runs(`/scene start ${start}`.trim(), { character: names[0] });
  for (const character of names.slice(1)) await ana.runs("/cast add", { character });
  if (set) await ana.runs(`/scene set ${set}`);
}

/** A running bot and one server. With `cast`, Ana has started a scene there. */
export async function openTable({ env, judge, ...options } = {}) {
  const house = new House();
  await house.open(env, judge);
  const server = addServer(house, options);
  await house.start();
  if (options.cast) await setScene(server, options);
  const { discord, model, clock, logs, restart, settled, tick, wait, expectFault } = house;
  return {
    ...server,
    ...{ house, discord, model, clock, logs, restart, settled, tick, wait, expectFault },
    judge: house.judge,
    draws: house.draws,
    /** Scripts the Director's next plan. */
    plans: (...speakers) =>
      model.calls("direct_scene", {
        speaking_plan: speakers.map((it) => (it.speaker ? it : { speaker: it, cue: "" })),
      }),
  };
}
