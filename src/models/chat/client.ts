import type { ChatModel, Endpoint } from "../chat.ts";
import type { ConnectionOptions } from "../http/options.ts";
import { Connection } from "./connection.ts";
import { ProseWriter } from "./prose-writer.ts";
import { ToolCaller } from "./tool-caller.ts";

/** A client learns its endpoint's quirks as it goes, so keep one for each endpoint. */
export function createChatModel(endpoint: Endpoint, options: ConnectionOptions): ChatModel {
  const connection = new Connection(endpoint, options);
  const writer = new ProseWriter(connection);
  const caller = new ToolCaller(connection);
  return {
    name: endpoint.name,
    learn: (signal, onWait) => connection.profile.learn(signal, onWait),
    capacityFor: (cacheKey) => connection.profile.capacityFor(cacheKey),
    write: (request, signal) => writer.write(request, signal),
    async call(request, name, signal) {
      const tool = request.tools.find((each) => each.name === name);
      if (!tool) throw new TypeError(`${name} is not one of the request's tools.`);
      return caller.call(request, tool, signal);
    },
  };
}
