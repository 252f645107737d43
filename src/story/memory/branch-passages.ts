/** The lists that have a number for each passage. */
export interface PassageLists {
  /** The id of its message, and its number in `storyPassagesOf` that message. */
  messages: Int32Array;
  numbers: Int32Array;
  /** One of `PASSAGE_KINDS`. */
  kinds: Int32Array;
  /** Where in its scene's `list` its speaker's terms begin, where its own begin, and where they end. */
  speakerFrom: Int32Array;
  termsFrom: Int32Array;
  termsTo: Int32Array;
}

export const PASSAGE_KINDS = { line: 0, roll: 1, reply: 2, chapter: 3 };

export const passageLists = (length: number): PassageLists => ({
  messages: new Int32Array(length),
  numbers: new Int32Array(length),
  kinds: new Int32Array(length),
  speakerFrom: new Int32Array(length),
  termsFrom: new Int32Array(length),
  termsTo: new Int32Array(length),
});

/** One scene's passages: those from `first` up to `end`, which is not one of them. */
export interface SceneRange {
  first: number;
  end: number;
  /** Its index's terms. A scan reads them there, since `termsAt` makes an object. */
  list: Int32Array;
}

/**
 * The passages that a search may find: one branch of each scene, oldest first, with the searching
 * scene last. Scores are lists in this order.
 */
export interface BranchPassages extends PassageLists {
  count: number;
  scenes: readonly SceneRange[];
  /** False if an index lacks the oldest part of its branch. */
  complete: boolean;
}

/** Several scenes' branches as one story. */
export function joinBranches(branches: readonly BranchPassages[]): BranchPassages {
  const [only] = branches;
  if (only && branches.length === 1) return only;
  const lists = passageLists(branches.reduce((sum, { count }) => sum + count, 0));
  const scenes: SceneRange[] = [];
  let count = 0;
  for (const branch of branches) {
    for (const name of Object.keys(lists) as (keyof PassageLists)[])
      lists[name].set(branch[name].subarray(0, branch.count), count);
    for (const { first, end, list } of branch.scenes)
      scenes.push({ first: count + first, end: count + end, list });
    count += branch.count;
  }
  return { ...lists, count, scenes, complete: branches.every(({ complete }) => complete) };
}

/** Which of the branch's `scenes` a passage is in. */
export const sceneAt = ({ scenes }: BranchPassages, passage: number): number =>
  scenes.findIndex(({ end }) => passage < end);

function termsBetween(branch: BranchPassages, passage: number, from: Int32Array, to: Int32Array) {
  const list = branch.scenes[sceneAt(branch, passage)]?.list ?? new Int32Array(0);
  return list.subarray(from[passage], to[passage]);
}

export const termsAt = (branch: BranchPassages, passage: number): Int32Array =>
  termsBetween(branch, passage, branch.termsFrom, branch.termsTo);

export const speakerTermsAt = (branch: BranchPassages, passage: number): Int32Array =>
  termsBetween(branch, passage, branch.speakerFrom, branch.termsFrom);

export const isChapterAt = ({ kinds }: BranchPassages, passage: number): boolean =>
  kinds[passage] === PASSAGE_KINDS.chapter;

/** How many passages come before message `before` of the last scene. Those of other scenes all do. */
export function olderCount({ messages, count, scenes }: BranchPassages, before = Infinity): number {
  const first = scenes.at(-1)?.first ?? 0;
  return first + messages.subarray(first, count).findLastIndex((id) => id < before) + 1;
}

/** A passage as an index knows it. `scene` is its place among the branch's `scenes`. */
export interface PassagePointer {
  scene: number;
  message: number;
  passage: number;
}

export const pointerTo = (branch: BranchPassages, passage: number): PassagePointer => ({
  scene: sceneAt(branch, passage),
  message: branch.messages[passage] ?? 0,
  passage: branch.numbers[passage] ?? 0,
});
