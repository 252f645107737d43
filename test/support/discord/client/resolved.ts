import { FILE_LIMIT } from "../rules/messages.ts";

/** Gathers the people, roles, channels and files that an interaction refers to by id. */
export class Resolved {
  /** Absent until something is referred to, as on Discord. */
  json;
  #channel;

  constructor(channel) {
    this.#channel = channel;
  }

  /**
   * Takes a person, role or channel, or its name or mention, and returns its id.
   * `kinds` lists which of "user", "role" and "channel" will do.
   */
  entity(kinds, wanted) {
    const { guild } = this.#channel;
    const key = wanted.id ?? String(wanted).replace(/^<?(@[!&]?|#)|>$/g, "");
    const pools = { user: [...guild.members.values()], role: guild.roles, channel: guild.channels };
    for (const kind of kinds) {
      const found = pools[kind].find(({ id, name }) => id === key || name === key);
      if (!found) continue;
      if (kind === "user") this.#addMember(found);
      else this.#add(`${kind}s`, found.id, found.toJson());
      return found.id;
    }
    throw new Error(`${wanted.name ?? wanted} is no ${kinds.join(" or ")} of this server.`);
  }

  file(upload) {
    if (upload?.data === undefined) throw new Error("A file is given as { name, data }.");
    if (Buffer.byteLength(upload.data) > FILE_LIMIT) throw new Error("The file is over 10 MiB.");
    const { attachments } = this.#channel.discord;
    const file = attachments.store(this.#channel, upload, { temporary: true });
    this.#add("attachments", file.id, attachments.toJson(file));
    return file.id;
  }

  #addMember(member) {
    const { user, ...json } = member.toJson();
    const permissions = String(this.#channel.permissionsFor(member));
    this.#add("users", member.id, user);
    this.#add("members", member.id, { ...json, permissions });
  }

  #add(table, id, json) {
    this.json = { ...this.json, [table]: { ...this.json?.[table], [id]: json } };
  }
}
