import { randomUUID } from "node:crypto";
import { GatewayIntentBits as Intent, GatewayOpcodes as Op } from "discord.js";
import { WebSocketServer } from "ws";

const FRAME_BYTES = 4096;
const FRAMES_PER_MINUTE = 120;
const ALL_INTENTS = Object.values(Intent)
  .filter((value) => typeof value === "number")
  .reduce((all, bit) => all | bit);

/** A login. It outlives its socket, keeping what it was sent, so that it can be resumed. */
class Session {
  id = randomUUID();
  socket;
  sent = [];
  /** How many of those are known to have arrived. */
  arrived = 0;

  constructor(intents, shard) {
    this.intents = intents;
    this.shard = shard;
  }

  covers(guildId) {
    const [id, count] = this.shard;
    return Number((BigInt(guildId) >> 22n) % BigInt(count)) === id;
  }

  send(t, d) {
    const frame = JSON.stringify({ op: Op.Dispatch, t, s: this.sent.length + 1, d });
    this.sent.push(frame);
    this.socket?.send(frame);
  }
}

export class Gateway {
  dispatched = 0;
  identifies = 0;
  #discord;
  #server = new WebSocketServer({ noServer: true });
  #sessions = new Set();
  #lastEvent;
  #pings = 0;

  constructor(discord) {
    this.#discord = discord;
  }

  get url() {
    return this.#discord.origin.replace("http", "ws");
  }

  get online() {
    return [...this.#sessions].filter(({ socket }) => socket);
  }

  serves(guildId) {
    return [...this.#sessions].some((session) => session.covers(guildId));
  }

  dispatch(event) {
    const { type, view, intent, guildId } = event;
    this.dispatched++;
    this.#lastEvent = event;
    for (const session of this.#sessions) {
      if (!session.covers(guildId) || (session.intents & intent) !== intent) continue;
      session.send(type, view(Boolean(session.intents & Intent.MessageContent)));
    }
    this.#discord.changed();
  }

  repeatLast() {
    const event = this.#lastEvent;
    if (!event) throw new Error("No event has been dispatched yet.");
    // The bot cannot tell which of two copies Discord will accept an answer to.
    if (event.type === "INTERACTION_CREATE") {
      this.#discord.interactions.get(event.view().id).mayRepeat = true;
    }
    this.dispatch(event);
  }

  drop(resumable) {
    for (const session of this.online) {
      if (resumable) session.socket.close(4000, "Unknown error");
      else send(session.socket, Op.InvalidSession, false);
      session.socket = undefined;
    }
    if (!resumable) this.#sessions.clear();
  }

  /** Frames arrive in order, so a pong proves that everything before its ping has arrived. */
  flush() {
    const roundTrip = (session) =>
      new Promise((resolve) => {
        const { socket } = session;
        const count = session.sent.length;
        const mark = String(this.#pings++);
        const finish = () => resolve(void socket.off("pong", onPong).off("close", finish));
        const onPong = (data) => {
          if (String(data) !== mark) return;
          session.arrived = count;
          finish();
        };
        socket.on("pong", onPong).on("close", finish).ping(mark);
      });
    return Promise.all(
      this.online.filter(({ sent, arrived }) => arrived < sent.length).map(roundTrip),
    );
  }

  accept(request, stream, head) {
    this.#server.handleUpgrade(request, stream, head, (socket) => {
      const frameTimes = [];
      socket.setMaxListeners(0);
      socket.on("error", () => socket.terminate());
      socket.on("close", (code) => this.#closed(socket, code));
      socket.on("message", (frame) => this.#receive(socket, frame, frameTimes));
      const version = new URL(request.url, this.url).searchParams.get("v");
      if (version === "10") send(socket, Op.Hello, { heartbeat_interval: 41_250 });
      else this.#refuse(socket, 4012, "Invalid API version");
    });
  }

  close() {
    for (const socket of this.#server.clients) socket.terminate();
    this.#server.close();
  }

  #receive(socket, frame, frameTimes) {
    const now = this.#discord.now();
    frameTimes.push(now);
    if (frameTimes.filter((time) => now - time < 60_000).length > FRAMES_PER_MINUTE) {
      return this.#refuse(socket, 4008, "Rate limited");
    }
    const payload = frame.length <= FRAME_BYTES && parseJson(frame);
    if (!payload) return this.#refuse(socket, 4002, "Decode error");

    const { op, d } = payload;
    const loggedIn = this.#sessionOn(socket);
    if (op === Op.Heartbeat) return send(socket, Op.HeartbeatAck);
    if (op === Op.Identify || op === Op.Resume) {
      if (loggedIn) return this.#refuse(socket, 4005, "Already authenticated");
      if (d?.token?.replace(/^Bot /, "") !== this.#discord.token) {
        return this.#refuse(socket, 4004, "Authentication failed", { foreseeable: false });
      }
      return op === Op.Identify ? this.#identify(socket, d) : this.#resume(socket, d);
    }
    if (!loggedIn) return this.#refuse(socket, 4003, "Not authenticated");
    if (op !== Op.PresenceUpdate) this.#refuse(socket, 4001, "Unknown opcode");
  }

  #identify(socket, { intents, shard = [0, 1] }) {
    const discord = this.#discord;
    if (!Number.isInteger(intents) || intents & ~ALL_INTENTS) {
      return this.#refuse(socket, 4013, "Invalid intent(s)");
    }
    if (intents & (Intent.GuildMembers | Intent.GuildPresences)) {
      return this.#refuse(socket, 4014, "Disallowed intent(s)");
    }
    if (intents & Intent.MessageContent && !discord.messageContent) {
      return this.#refuse(socket, 4014, "Disallowed intent(s)", { foreseeable: false });
    }
    if (!(shard[0] >= 0 && shard[0] < shard[1])) return this.#refuse(socket, 4010, "Invalid shard");

    const session = new Session(intents, shard);
    const guilds = [...discord.guilds.values()].filter((it) => it.hasBot && session.covers(it.id));
    if (guilds.length > 2500) return this.#refuse(socket, 4011, "Sharding required");
    for (const old of this.#sessions) {
      if (!old.socket && old.shard[0] === shard[0]) this.#sessions.delete(old);
    }
    this.#sessions.add(session);
    this.identifies++;
    session.socket = socket;
    session.send("READY", {
      v: 10,
      user: discord.botUser,
      guilds: guilds.map(({ id }) => ({ id, unavailable: true })),
      session_id: session.id,
      resume_gateway_url: this.url,
      shard,
      application: { id: discord.applicationId, flags: discord.applicationFlags },
    });
    if (intents & Intent.Guilds) {
      for (const guild of guilds) session.send("GUILD_CREATE", guild.fullJson());
    }
    discord.changed();
  }

  #resume(socket, { session_id, seq }) {
    const session = [...this.#sessions].find(({ id }) => id === session_id);
    if (!session) return send(socket, Op.InvalidSession, false);
    if (!(seq <= session.sent.length)) return this.#refuse(socket, 4007, "Invalid seq");
    session.socket = socket;
    for (const frame of session.sent.slice(seq)) socket.send(frame);
    session.send("RESUMED", {});
    this.#discord.changed();
  }

  #closed(socket, code) {
    const session = this.#sessionOn(socket);
    if (!session) return;
    session.socket = undefined;
    if (code === 1000 || code === 1001) this.#sessions.delete(session);
    this.#discord.changed();
  }

  #sessionOn(socket) {
    return this.online.find((session) => session.socket === socket);
  }

  #refuse(socket, code, reason, { foreseeable = true } = {}) {
    this.#discord.referee.record(code, foreseeable && `the gateway closed: ${reason}`);
    socket.close(code, reason);
    this.#discord.changed();
  }
}

function send(socket, op, d = null) {
  socket.send(JSON.stringify({ op, d, s: null, t: null }));
}

function parseJson(frame) {
  try {
    return JSON.parse(String(frame));
  } catch {
    return undefined;
  }
}
