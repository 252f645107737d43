import { Response } from "undici";
import { violation } from "../rules/referee.ts";

const REQUEST_LIMIT = 25 * 1024 * 1024;

/** A request as routes see it. Its `path` has no /api/v10 in front. */
export class Request {
  params = {};
  files = [];
  body;
  replyHeaders = {};
  /** Set when the body could not be read: the error to answer with. */
  unreadable;
  /** Set when a fault will replace the answer, so that the bot never learns it succeeded. */
  answerLost = false;

  constructor(discord, { method, url, headers }) {
    this.discord = discord;
    this.method = method;
    this.headers = headers;
    this.url = new URL(url, discord.origin);
    this.isApi = this.url.pathname.startsWith("/api/v10/");
    this.path = this.url.pathname.replace(/^\/api\/v10/, "").replaceAll("%40", "@");
    this.query = Object.fromEntries(this.url.searchParams);
  }

  async read(bytes) {
    const type = this.headers["content-type"] ?? "";
    try {
      if (bytes.length > REQUEST_LIMIT) this.unreadable = violation(40005, "it is over 25 MiB");
      else if (type.startsWith("multipart/form-data")) await this.#readForm(bytes, type);
      else if (type.startsWith("application/json")) this.body = JSON.parse(String(bytes));
      else if (bytes.length > 0) this.unreadable = violation(50035, `"${type}" is no body type`);
    } catch (error) {
      this.unreadable = violation(50109, `the body is malformed: ${error.message}`);
    }
  }

  /** Records a violation, whatever the answer will be. */
  flag(code, blame) {
    const path = this.path.replace(/[\w-]{64}/, ":token");
    this.discord.referee.record(code, blame && `${this.method} ${path}: ${blame}`);
  }

  async #readForm(bytes, type) {
    const form = await new Response(bytes, { headers: { "content-type": type } }).formData();
    this.body = JSON.parse(form.get("payload_json") ?? "{}");
    for (const [, part] of form) {
      if (typeof part === "string") continue;
      this.files.push({ name: part.name, data: Buffer.from(await part.arrayBuffer()) });
    }
  }
}
