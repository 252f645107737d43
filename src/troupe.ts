import { Routes } from "discord.js";
import type { Logger } from "pino";
import { createClient, logIn, turnedAway } from "./bot/client.ts";
import { listen } from "./bot/events/gateway.ts";
import { historyReader } from "./bot/events/history.ts";
import { pluralKit } from "./bot/events/pluralkit.ts";
import { watchPresence } from "./bot/events/presence.ts";
import { imageLoader } from "./bot/images.ts";
import { downloader } from "./bot/interactions/uploads.ts";
import { Avatars } from "./bot/posting/avatars.ts";
import { DiscordChannelSync } from "./bot/posting/channel-sync.ts";
import { PostTargets } from "./bot/posting/post-target.ts";
import { Traffic } from "./bot/traffic.ts";
import { features } from "./commands/index.ts";
import { Dispatcher } from "./commands/kit/dispatch.ts";
import { registration } from "./commands/kit/registration.ts";
import type { Config } from "./host/config.ts";
import { Monitor } from "./host/monitor/monitor.ts";
import { type Clock, systemClock } from "./lib/clock.ts";
import { Tasks } from "./lib/tasks.ts";
import { Followers } from "./scenes/inspector/followers.ts";
import { Proxies } from "./scenes/intake/proxies.ts";
import { openPlayhouse } from "./scenes/playhouse.ts";
import { Clients } from "./servers/endpoints/clients.ts";
import { openSupply } from "./servers/endpoints/model-provider.ts";
import { expireUsage } from "./servers/limits/usage.ts";
import { openDatabase } from "./storage/database.ts";
import { claimDatabase } from "./storage/lock.ts";
import { UNSHARDED } from "./storage/session.ts";
import { createStore } from "./storage/store.ts";

export interface Troupe {
  /** Resolves once all that is in hand is done. Rounds that are still open do not count. */
  idle(): Promise<void>;
  /** Interrupts what is being written, which the next start takes up again, and disconnects. */
  stop(): Promise<void>;
  /** Resolves with what the host must put right, if Discord turns the bot away or its shards are taken. */
  failed: Promise<Error>;
}

interface Surroundings {
  log: Logger;
  /** For the host's models, if the checks at start have made them already. */
  clients?: Clients;
  clock?: Clock;
  /** The time that Discord's rate limits go by. */
  discordClock?: Clock;
  dice?: () => number;
}

/** Wires the parts together and logs in. */
export async function startTroupe(
  config: Config,
  {
    log,
    clients,
    clock = systemClock,
    discordClock = systemClock,
    dice = Math.random,
  }: Surroundings,
): Promise<Troupe> {
  const database = await openDatabase(config.databaseUrl);
  const { shards = UNSHARDED } = config;
  const claim = await claimDatabase(config.databaseUrl, shards).catch(async (error: unknown) => {
    await database.disconnect();
    throw error;
  });
  const services = { store: createStore(database), tasks: new Tasks(log), clock, log };

  const applicationId = () => client.application?.id;
  const traffic: Traffic = new Traffic(config.requestsPerSecond, discordClock, applicationId);
  const client = createClient(config.discord.apiUrl, shards, traffic);
  const avatars = new Avatars(client, services);
  const targets = new PostTargets(client, avatars);
  const stage = new DiscordChannelSync(services, targets, traffic);
  const closing = new AbortController();
  const download = downloader(config.discord.apiUrl);
  const images = imageLoader(download);
  const monitor = new Monitor({ client, database, clock, log });
  const house = openPlayhouse({
    ...services,
    stage,
    meter: monitor.meter,
    ...openSupply(
      services,
      config,
      clients ?? new Clients({ clock, firstTokenMs: config.firstTokenMs }),
    ),
    dice,
    followers: new Followers(),
    proxies: new Proxies(pluralKit(config.pluralKitUrl, clock, closing.signal)),
    loadImage: images.load,
    readHistory: historyReader(client, clock),
    leftovers: {
      dropAvatars: (hashes) => avatars.remove(hashes),
      dropCaches(memberId) {
        images.forget();
        if (memberId) dispatcher.forget(memberId);
      },
    },
    closing: closing.signal,
  });
  const dispatcher: Dispatcher = new Dispatcher(house, download, features);
  listen(client, house, { targets, stage }, (interaction) => dispatcher.handle(interaction));

  const idle = () => services.tasks.idle();
  async function stop() {
    closing.abort();
    await monitor.close();
    await idle();
    await client.destroy();
    await idle();
    stage.close();
    await database.disconnect();
    await claim.release();
  }

  const failed = Promise.race([turnedAway(client), claim.lost]);
  try {
    if (config.monitor) await monitor.listen(config.monitor);
    const { application, user, guilds } = await logIn(client, config.discord.token);
    if (shards.ids.includes(0)) {
      await client.rest.put(Routes.applicationCommands(application.id), {
        body: registration(features),
      });
    }
    expireUsage(house, () => guilds.cache.keys());
    watchPresence(client, house);
    log.info({ servers: guilds.cache.size }, `Ready as ${user.username}. Try /scene start.`);
  } catch (error) {
    await stop();
    throw error;
  }
  return { idle, stop, failed };
}
