import { once } from "node:events";
import { createServer } from "node:http";
import { accountRoutes } from "../routes/account.ts";
import { channelRoutes } from "../routes/channels.ts";
import { emojiRoutes } from "../routes/emojis.ts";
import { interactionRoutes } from "../routes/interactions.ts";
import { messageRoutes } from "../routes/messages.ts";
import { pinRoutes } from "../routes/pins.ts";
import { webhookRoutes } from "../routes/webhooks.ts";
import { ApiError } from "../rules/referee.ts";
import { failureReply } from "./faults.ts";
import { loadOpenApi } from "./openapi.ts";
import { RateLimited, RateLimits } from "./rate-limits.ts";
import { Request } from "./request.ts";
import { findRoute } from "./router.ts";

const ROUTES = [
  ...accountRoutes,
  ...channelRoutes,
  ...emojiRoutes,
  ...messageRoutes,
  ...pinRoutes,
  ...interactionRoutes,
  ...webhookRoutes,
];

/** The HTTP side: takes each request through faults, the token, rate limits and its route. */
export class Server {
  origin;
  #discord;
  #openApiFile;
  #checkOpenApi;
  #http = createServer((incoming, outgoing) => void this.#serve(incoming, outgoing));
  #answering = new Set();

  constructor(discord, openApiFile) {
    this.#discord = discord;
    this.#openApiFile = openApiFile;
    this.rateLimits = new RateLimits(discord);
  }

  async listen() {
    if (this.#openApiFile) this.#checkOpenApi = await loadOpenApi(this.#openApiFile);
    // Closing an idle connection just as a client reuses it would be a fault nobody injected.
    this.#http.keepAliveTimeout = 0;
    this.#http.on("upgrade", (...upgrade) => this.#discord.gateway.accept(...upgrade));
    await once(this.#http.listen(0, "127.0.0.1"), "listening");
    this.origin = `http://127.0.0.1:${this.#http.address().port}`;
  }

  /** Resolves once the requests that have taken effect, held ones aside, have been answered. */
  answered() {
    return Promise.all(this.#answering);
  }

  async close() {
    await this.answered();
    this.#discord.gateway.close();
    const closed = once(this.#http.close(), "close");
    this.#http.closeAllConnections();
    await closed;
  }

  async #serve(incoming, outgoing) {
    const discord = this.#discord;
    const request = new Request(discord, incoming);
    const bytes = await bodyOf(incoming);
    if (!bytes) return;
    await request.read(bytes);

    const hold = discord.faults.takeHold(request);
    if (hold && !hold.applied) await hold.wait(request);
    const sequence = discord.sequence;
    const reply = this.#replyTo(request);
    const { method, path, query, body } = request;
    discord.requests.push({ method, path, query, body, status: reply.status });
    discord.changed();
    if (hold?.applied) await hold.wait(request);

    // The echo of a post reaches the bot before the answer does: the harder order to handle.
    const echo = discord.sequence === sequence ? Promise.resolve() : discord.delivered();
    const answering = echo.then(() => write(outgoing, reply, request.replyHeaders));
    this.#answering.add(answering);
    await answering;
    this.#answering.delete(answering);
  }

  #replyTo(request) {
    const route = request.isApi && findRoute(ROUTES, request);
    const failure = this.#discord.faults.takeFailure(request);
    request.answerLost = Boolean(failure);
    const skipped = failure && !failure.applied;
    let reply;
    try {
      if (route) this.#admit(request, route);
      if (!skipped) reply = this.#perform(request, route);
    } catch (error) {
      reply = errorReply(request, error);
    }
    if (!failure) return reply;
    request.flag(failure.code);
    return failureReply(failure);
  }

  #admit(request, route) {
    if (!route.open && request.headers.authorization !== `Bot ${this.#discord.token}`) {
      const blame = !request.headers.authorization && "it has no Authorization header";
      throw new ApiError(0, { status: 401, message: "401: Unauthorized", blame });
    }
    this.rateLimits.admit(request, route);
  }

  #perform(request, route) {
    if (request.method === "GET" && /^\/(ephemeral-)?attachments\//.test(request.path)) {
      return this.#discord.attachments.download(request);
    }
    if (!route) {
      request.flag("route", "no such route");
      return { status: 404, body: new ApiError(0).body };
    }
    if (request.unreadable) throw request.unreadable;
    const body = route.handle(request);
    const objection = this.#checkOpenApi?.(request);
    if (objection) request.flag("openapi", objection);
    return { status: body === undefined ? 204 : (route.status ?? 200), body };
  }
}

/** Resolves to nothing if the client hangs up first. Node's own `buffer` takes a slow way round. */
function bodyOf(incoming) {
  return new Promise((resolve) => {
    const chunks = [];
    incoming.on("data", (chunk) => chunks.push(chunk));
    incoming.on("end", () => resolve(Buffer.concat(chunks)));
    incoming.on("close", () => resolve(undefined));
  });
}

function errorReply(request, error) {
  if (error instanceof RateLimited) return error.reply;
  if (error instanceof ApiError) {
    request.flag(error.code, error.blame);
    return { status: error.status, body: error.body };
  }
  request.flag("simulator", error.stack);
  return failureReply({ status: 500 });
}

function write(outgoing, { status, headers, body }, rateHeaders) {
  if (status === "reset") return void outgoing.socket?.resetAndDestroy();
  const json = body !== undefined && !Buffer.isBuffer(body);
  const type = json ? { "content-type": "application/json" } : {};
  outgoing.writeHead(status, { ...type, ...rateHeaders, ...headers });
  outgoing.end(json ? JSON.stringify(body) : body);
}
