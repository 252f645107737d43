import { sendJson } from "../model/reply.ts";
import { isSummary } from "../state.ts";

export const CHAPTER = "In this part Mirel, Brask and Odile spoke with Ana, Ben and Cy of";
export const ARC = "Over many days Mirel, Brask and Odile spoke with Ana, Ben and Cy of";

const FAILURES = {
  refuses: () => "I'm sorry, but I can't help with that.",
  fails(reply) {
    sendJson(reply.response, 400, { error: { message: "The content was flagged." } });
    return reply;
  },
};

/** Plays the chat model. Replies repeat nothing that they were shown, and summaries keep every mark. */
export class Models {
  /** The words of the replies that are to be written next. */
  replies = [];
  /** How the summariser fails, while it does: "refuses" or "fails". */
  failure;
  /** By Writer's request: the word of the `reply` to it, and the words that it `mayLack`. */
  answers = new Map();
  /** The words of each summary that has failed, and that has not been written since. */
  unsummarised = [];
  /** The last summary failed, so Troupe may trim the story without trying another. */
  isResting = false;
  /** A line was deleted in this exchange, whose replies do not wait for its chapter. */
  lostChapter = false;
  /** Given each request before it is answered, until it resolves to true. */
  meanwhile;

  constructor(model, { words, log, happened }) {
    this.happened = happened;
    this.words = words;
    this.log = log;
    model.otherwise(async (request, reply) => {
      if (await this.meanwhile?.(request)) this.meanwhile = undefined;
      if (isSummary(request)) return this.#summarise(request, reply);
      if (request.tool) return this.#call(request);
      const word = this.replies.shift();
      const mayLack =
        this.isResting || this.lostChapter ? this.words.all : this.unsummarised.flat();
      this.answers.set(request, { reply: word, mayLack });
      return word?.text;
    });
  }

  /** The Director lets slip what it has read and a speaker has missed, as a real one might. */
  #call({ tool, text }) {
    if (tool !== "direct_scene") return {};
    const read = this.words.in(text);
    const hintFor = ({ speaker }) => {
      const missed = read.findLast((word) => !word.witnesses.includes(speaker));
      return missed ? missed.mark.replace("mark", "hint") : "";
    };
    const speaking_plan = this.replies.map((it) => ({ speaker: it.speaker, cue: hintFor(it) }));
    const beat = this.replies.map(hintFor).join(" ").trim();
    if (beat) this.happened.add("a hint");
    return { speaking_plan, ...(beat && { beat }) };
  }

  #summarise({ text }, reply) {
    const shown = this.words.in(text);
    this.log.push(`  the summariser ${this.failure ?? "reads"}: ${shown.map(({ mark }) => mark)}`);
    this.isResting = Boolean(this.failure);
    if (this.failure) {
      this.unsummarised.push(shown);
      return FAILURES[this.failure](reply);
    }
    const isLeft = (word) => !word.removed && !shown.includes(word);
    this.unsummarised = this.unsummarised.filter((words) => words.some(isLeft));
    // An arc has no clues or filler, so that folding makes room although it loses no mark.
    return text.includes(CHAPTER) || text.includes(ARC)
      ? `${ARC} ${shown.map(({ mark }) => mark).join(" ")} and of the road.`
      : `${CHAPTER} ${shown.map(({ clue, mark }) => `${clue} ${mark}`).join(" ")}. ${PADDING}`;
  }
}

const PADDING =
  "They walked on through the rain, crossed the river by the stone bridge, bought bread at the market and rested the horse in a field below the orchard.";
