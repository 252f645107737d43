import { setImmediate } from "node:timers/promises";

/** Long work, which yields wherever other scenes should be allowed to run. */
export type Sliced<Result> = Generator<void, Result>;

export async function inSlices<Result>(work: Sliced<Result>): Promise<Result> {
  for (let step = work.next(); ; step = work.next()) {
    if (step.done) return step.value;
    await setImmediate();
  }
}

/** Does sliced work without a pause, for when it is known to be short. */
export function unsliced<Result>(work: Sliced<Result>): Result {
  for (let step = work.next(); ; step = work.next()) if (step.done) return step.value;
}

/** For long loops: await the returned function at each step, so that other scenes can run. */
export function pacer(sliceMs = 10): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < sliceMs) return;
    await setImmediate();
    since = performance.now();
  };
}

export async function mapPaced<T, U>(items: Iterable<T>, map: (item: T, index: number) => U) {
  const pace = pacer();
  const mapped: U[] = [];
  for (const item of items) {
    mapped.push(map(item, mapped.length));
    await pace();
  }
  return mapped;
}
