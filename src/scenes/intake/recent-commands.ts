import type { Arrival } from "./channel-event.ts";

// Avrae's checks and attacks do not say who asked for them, and it deletes the command. So the last
// few commands are remembered. Times come from posts' ids, which makes this work in a catch-up too.

/** Long enough for a bot to ask which attack was meant, and be answered. */
const MEMORY_MS = 45_000;
/** A bot mostly answers within this time. */
const ANSWER_MS = 5000;
const COMMANDS_KEPT = 25;

type TypedCommand = Pick<Arrival, "postId" | "authorId" | "displayName" | "text"> & {
  answered: boolean;
};

/** Post ids count milliseconds in all but their lowest 22 bits. */
const msBetween = (earlier: string, later: string) =>
  Number((BigInt(later) >> 22n) - (BigInt(earlier) >> 22n));

/** Whether a word after the command's name, such as `stealth`, is in the roll's title. */
function isAbout({ text }: TypedCommand, title: string): boolean {
  const words = text.toLowerCase().match(/(?<=\s"?)\p{L}{3,}/gu) ?? [];
  return words.some((word) => title.toLowerCase().includes(word));
}

/** The commands for other bots that were typed lately in one scene's channel. */
export class RecentCommands {
  #commands: TypedCommand[] = [];

  add({ postId, authorId, displayName, text }: Arrival): void {
    const others = this.#commands.filter(
      (it) => it.postId !== postId && msBetween(it.postId, postId) <= MEMORY_MS,
    );
    const command = { postId, authorId, displayName, text, answered: false };
    this.#commands = [...others, command].slice(-COMMANDS_KEPT);
  }

  forgetBy(memberId: string): void {
    this.#commands = this.#commands.filter(({ authorId }) => authorId !== memberId);
  }

  /** Whether someone has just typed what could be a result, which a bot may have repeated. */
  hasTypedResult(postId: string, memberId: string | undefined): boolean {
    return this.#before(postId, memberId).some(({ text }) =>
      /(?:[=`]|total:|result:)\W*\d/i.test(text),
    );
  }

  /** Uses up the command that a bot's post answers. Undefined if it could be any of several players'. */
  takeAnsweredBy(postId: string, title: string, memberId: string | undefined) {
    const waiting = this.#before(postId, memberId).filter(({ answered }) => !answered);
    const matching = waiting.filter((it) => isAbout(it, title));
    const likely = matching.length > 0 ? matching : waiting;
    const latest = likely.filter((it) => msBetween(it.postId, postId) <= ANSWER_MS);
    const [first, ...others] = latest.length > 0 ? latest : likely;
    // A bot answers like commands in the order that they came.
    const isClear = matching.length > 0 || others.every((it) => it.authorId === first?.authorId);
    if (!first || !isClear) return undefined;
    first.answered = true;
    return first;
  }

  /** Oldest first. Without a member, they are anyone's. */
  #before(postId: string, memberId: string | undefined): TypedCommand[] {
    return this.#commands.filter((it) => {
      const age = msBetween(it.postId, postId);
      return age >= 0 && age <= MEMORY_MS && (memberId ?? it.authorId) === it.authorId;
    });
  }
}
