import { LRUCache } from "lru-cache";
import { RE2JS, RE2JSException, RE2Set } from "re2js";
import type { Sliced } from "../../lib/slices.ts";
import { Effort } from "./effort.ts";

const LENGTH_LIMIT = 500;
/** In instructions. Matching takes at most this many steps for each character. */
const SIZE_LIMIT = 400;
/** In bytes. A lone RE2JS would let each pattern's cache of states grow to 8 MB. */
const STATE_MEMORY = 65_536;

/** To ignore case, the compiler visits every character of a range. */
const WIDE_RANGE = /-(?:[\u2000-\u{10ffff}]|\\[ux])/gu;
const WIDE_RANGE_LIMIT = 8;

// In steps, of which the slowest take about 25 ns.
const TOTAL = 60_000_000;
const SLICE = 2_000_000;
const COMPILING = { base: 8000, instruction: 80, wideRange: 200_000 };

const SHAPE = /^\/((?:[^/\\]|\\.)+)\/([gimsuy]*)$/s;

/** As in SillyTavern, a key shaped `/source/flags` is a pattern. */
export const isPattern = (key: string): boolean => key.startsWith("/") && SHAPE.test(key);

type Compiled = { cost: number } & (
  | { set: RE2Set; size: number; source: string }
  | { problem: string }
);

const cache = new LRUCache<string, Compiled>({ max: 2500, memoMethod: compile });

/** By the patterns in it. */
const sieves = new LRUCache<string, RE2Set>({ max: 200 });

const looksBehind = (source: string) => /\(\?<[=!]/.test(source);

function setOf(sources: readonly string[]): RE2Set {
  const features = sources.some(looksBehind) ? RE2JS.LOOKBEHINDS : 0;
  const set = new RE2Set(RE2Set.UNANCHORED, features, STATE_MEMORY * sources.length);
  for (const source of sources) set.add(source);
  set.compile();
  return set;
}

function compile(key: string): Compiled {
  const [, source = "", flags = ""] = SHAPE.exec(key) ?? [];
  const wide = /i/.test(flags) || /\(\?\w*i/.test(source) ? source.match(WIDE_RANGE) : null;
  const ranges = wide?.length ?? 0;
  const complex = "It is too complex: use smaller repeats, or split it into several keys.";
  if (source.length > LENGTH_LIMIT || ranges > WIDE_RANGE_LIMIT) {
    return { cost: COMPILING.base, problem: complex };
  }

  const cost = COMPILING.base + ranges * COMPILING.wideRange;
  const modes = [...new Set(flags.match(/[ims]/g))].join("");
  try {
    const translated = (modes && `(?${modes})`) + RE2JS.translateRegExp(source);
    const set = setOf([translated]);
    const size: number = set.prog.numInst();
    const usable = size > SIZE_LIMIT ? { problem: complex } : { set, size, source: translated };
    return { cost: cost + size * COMPILING.instruction, ...usable };
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    const cause = error.message.replace("error parsing regexp: ", "").split(":")[0];
    return {
      cost,
      problem: `It is not valid RE2 syntax, which has no lookahead or backreferences (${cause}).`,
    };
  }
}

/** Runs patterns within one bound on their total work. */
export class PatternRunner {
  readonly effort = new Effort(TOTAL);
  /** By pattern: why it cannot be used. */
  readonly problems = new Map<string, string>();
  readonly #compiled = new Map<string, Compiled>();
  #sincePause = 0;

  /** The place of the first text that matches, or -1. */
  *firstMatch(pattern: string, texts: readonly string[]): Sliced<number> {
    const compiled = yield* this.#usable(pattern);
    return compiled ? yield* this.#run(compiled.set, compiled.size, texts) : -1;
  }

  /** False if none of them matches. Few patterns ever do, and one pass can rule out several. */
  *mayMatch(patterns: readonly string[], texts: readonly string[]): Sliced<boolean> {
    const sources: string[] = [];
    let size = 0;
    let cost = 0;
    for (const pattern of patterns) {
      const compiled = yield* this.#usable(pattern);
      if (!compiled) continue;
      sources.push(compiled.source);
      size += compiled.size;
      cost += compiled.cost;
    }
    if (sources.length < 2 || size > SIZE_LIMIT || cost > SLICE) return sources.length > 0;
    // A lookbehind would put the whole sieve on the slow engine.
    if (sources.some(looksBehind)) return true;
    const id = JSON.stringify(sources);
    const sieve = sieves.get(id) ?? setOf(sources);
    sieves.set(id, sieve);
    return (yield* this.#run(sieve, size, texts)) >= 0;
  }

  *#usable(pattern: string) {
    if (this.effort.exhausted) return undefined;
    let compiled = this.#compiled.get(pattern);
    if (!compiled) {
      compiled = cache.memo(pattern);
      this.#compiled.set(pattern, compiled);
      if (this.#spend(compiled.cost)) yield;
    }
    if (!("problem" in compiled)) return compiled;
    this.problems.set(pattern, compiled.problem);
    return undefined;
  }

  *#run(set: RE2Set, size: number, texts: readonly string[]): Sliced<number> {
    for (const [at, text] of texts.entries()) {
      if (this.#spend(size * text.length)) yield;
      if (this.effort.exhausted) break;
      if (set.match(text).length > 0) return at;
    }
    return -1;
  }

  /** Whether it is time for a pause. */
  #spend(steps: number): boolean {
    this.effort.spend(steps);
    this.#sincePause += steps;
    if (this.#sincePause < SLICE) return false;
    this.#sincePause = steps;
    return true;
  }
}

/** Those of the keys that are patterns and can never match, each with the reason. */
export function* unusablePatterns(keys: readonly string[]): Sliced<Map<string, string>> {
  const runner = new PatternRunner();
  for (const key of keys.filter(isPattern)) yield* runner.firstMatch(key, []);
  return runner.problems;
}
