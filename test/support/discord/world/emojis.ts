export const EMOJIS_PER_APPLICATION = 2000;

/** The application's own emoji. Their URLs have no signature, and last as long as they do. */
export class Emojis {
  #discord;
  /** Deleted ones stay, marked, to tell them from invented ids. */
  #byId = new Map();

  constructor(discord) {
    this.#discord = discord;
  }

  get all() {
    return [...this.#byId.values()].filter(({ deleted }) => !deleted);
  }

  add(name, image = Buffer.alloc(0)) {
    const emoji = { id: this.#discord.newId(), name, image, deleted: false, knownDeleted: false };
    this.#byId.set(emoji.id, emoji);
    return emoji;
  }

  withId(id) {
    return this.#byId.get(id);
  }

  /** Called by a test, it stands for the host or another process, and the bot is not told. */
  remove(emoji, { byBot = false } = {}) {
    Object.assign(emoji, { deleted: true, knownDeleted: byBot });
  }

  /** The emoji that a CDN URL shows now, if any. */
  at(url) {
    const emoji = this.withId(idIn(url));
    return emoji?.deleted ? undefined : emoji;
  }

  avatarProblem(url) {
    const id = idIn(url);
    if (!id) return undefined;
    if (!this.withId(id)) return "is an emoji that never existed";
    return this.withId(id).knownDeleted ? "is an emoji that the bot deleted" : undefined;
  }
}

const idIn = (url) => /^https:\/\/cdn\.discordapp\.com\/emojis\/(\d+)\.\w+(\?|$)/.exec(url)?.[1];
