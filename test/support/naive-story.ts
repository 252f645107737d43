/** The most entries in a list. */
export const FULL = 12;

/**
 * A story as the manual describes it, to check the real one against: a plain tree whose state is
 * worked out from the root every time. It shares no code and no idea with `src/`.
 *
 * A change is `{ fragment, op, text, entry }`. An entry is known by the text it was added with.
 */
export class NaiveStory {
  #root = { kind: "root", children: [], changes: [], corrections: [], out: [] };
  #head = this.#root;
  /** Where the last undo came from, until the branch moves again. */
  undone;

  get branch() {
    const nodes = [];
    for (let node = this.#head; node.parent; node = node.parent) nodes.unshift(node);
    return nodes;
  }

  /** The names of those who are out of the room. */
  get out() {
    return this.#head.out;
  }

  set out(names) {
    this.#head.out = names;
  }

  get replies() {
    return this.branch.filter(isTake);
  }

  get rounds() {
    return this.branch.filter(({ kind }) => kind === "round");
  }

  /** The replies that the channel shows, in order. */
  get shown() {
    return this.replies.filter(({ offstage }) => !offstage);
  }

  takesOf(reply) {
    return reply.parent.children.filter(isTake);
  }

  /** The text of every round and reply on any branch, but for those that were struck. */
  get everyText() {
    return below(this.#root).flatMap(({ text, struck }) => (text && !struck ? text : []));
  }

  /** Each fragment's entries as `{ entry, text, by }`. One value is a list of one. */
  get state() {
    const state = {};
    for (const node of [this.#root, ...this.branch]) {
      for (const change of [...node.changes, ...node.corrections]) apply(state, change);
      if (node.summarised) for (const held of Object.values(state).flat()) held.by = "Carried";
    }
    return state;
  }

  /** A round, answered by `{ speaker, text }` in turn, or by silence. */
  send(text, lines) {
    const round = this.#grow(this.#head, { kind: "round", text, silent: lines.length === 0 });
    for (const line of lines) this.#grow(this.#head, { kind: "reply", round, ...line });
  }

  /** Starts a new take from the reply's parent, with the owner's corrections to that exchange. */
  retake(reply, text) {
    const { speaker, round, parent } = reply;
    const left = this.branch.slice(this.branch.indexOf(reply)).filter((it) => it.round === round);
    const owners = left.flatMap((it) => [...it.changes, ...it.corrections]).filter(isOwners);
    const take = this.#grow(parent, { kind: "reply", round, speaker, text, out: left.at(-1).out });
    for (const change of owners) if (apply(this.state, change)) take.changes.push(change);
  }

  /** The Agent's changes before the Writer hang on the first reply, and run for no other. */
  direct(changes) {
    const first = this.replies.find(({ round }) => round === this.#head.round);
    first.changes.push(...changes.map((change) => ({ ...change, by: "Agent" })));
  }

  record(changes) {
    this.#head.changes.push(...changes.map((change) => ({ ...change, by: "Agent" })));
  }

  correct(change) {
    this.#head.corrections.push({ ...change, by: "You" });
  }

  editLine(was, text) {
    below(this.#root).find((node) => node.text === was).text = text;
  }

  switchTo(take) {
    let last = take;
    while (last.followedBy) last = last.followedBy;
    this.#move(last);
  }

  undo() {
    const from = this.#head;
    let before = this.rounds.at(-1).parent;
    // A round whose replies were all struck was answered together with the next.
    while (before.kind === "round" && !before.silent) before = before.parent;
    this.#move(before);
    this.undone = from;
  }

  takeUndoBack() {
    this.#move(this.undone);
  }

  /** The X-card: the replies go, with the state taken from them. Their chapters are written again. */
  strike(replies) {
    for (const reply of replies) {
      reply.struck = true;
      for (const node of below(reply)) {
        if (node.round === reply.round) node.changes = node.changes.filter(isOwners);
      }
    }
    const gone = [];
    let last = this.#head;
    for (; last.struck; last = last.parent) gone.unshift(last);
    const { undone } = this;
    last.out = this.out;
    this.#move(last);
    this.undone = undone;
    for (const node of gone) {
      for (const change of [...node.changes.splice(0), ...node.corrections.splice(0)]) {
        if (apply(this.state, change)) last.corrections.push(change);
      }
    }
  }

  /** The whole story moves to another channel, which starts with the last reply. */
  reopen() {
    for (const node of below(this.#root)) node.offstage = true;
    this.#move(this.#head);
  }

  compress() {
    if (this.rounds.length <= 2) return;
    const last = this.rounds.at(-2).parent;
    const covered = this.branch.slice(this.branch.indexOf(last)).some((it) => it.summarised);
    if (!covered) last.summarised = true;
  }

  /** A story of this branch alone. Its channel starts with the last reply. */
  checkpoint() {
    const copy = new NaiveStory();
    copy.#root.corrections = [...this.#root.corrections];
    for (const node of this.branch) {
      const { kind, speaker, text, summarised, silent, struck } = node;
      copy.#grow(copy.#head, {
        ...{ kind, speaker, text, summarised, silent, struck },
        round: node.round && copy.rounds.at(-1),
        changes: [...node.changes],
        corrections: [...node.corrections],
      });
    }
    copy.reopen();
    return copy;
  }

  #grow(parent, details) {
    const node = {
      children: [],
      changes: [],
      corrections: [],
      out: parent.out,
      ...details,
      parent,
    };
    parent.children.push(node);
    this.#move(node);
    return node;
  }

  #move(head) {
    this.#head = head;
    // The last reply is always shown, wherever it was first written.
    const last = this.replies.at(-1);
    if (last) last.offstage = false;
    this.undone = undefined;
    head.followedBy = undefined;
    for (const node of this.branch) node.parent.followedBy = node;
  }
}

const isTake = ({ kind, struck }) => kind === "reply" && !struck;

const below = (node) => [node, ...node.children.flatMap(below)];

const isOwners = ({ by }) => by === "You";

/** Returns whether the change had anything to apply to. */
function apply(state, { fragment, op, text, entry, by }) {
  const held = state[fragment] ?? [];
  if (entry && !held.some((it) => it.entry === entry)) return false;
  if (op === "add" && (held.length === FULL || held.some((it) => it.entry === text))) return false;
  state[fragment] = {
    set: () => [{ text, by }],
    clear: () => [],
    add: () => [...held, { entry: text, text, by }],
    edit: () => held.map((it) => (it.entry === entry ? { entry, text, by } : it)),
    retire: () => held.filter((it) => it.entry !== entry),
  }[op]();
  return true;
}
