import { type Client, REST, type RESTOptions } from "discord.js";

/** A REST client that never repeats a request. Its events go to the main one, for metrics. */
export function restWithoutRetries(client: Client, options: Partial<RESTOptions> = {}): REST {
  return new REST({ ...client.options.rest, retries: 0, ...options })
    .on("rateLimited", (limit) => client.rest.emit("rateLimited", limit))
    .on("response", (request, response) => client.rest.emit("response", request, response));
}
