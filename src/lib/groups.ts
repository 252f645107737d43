/** Splits a list into runs of neighbours, starting a new run wherever `continues` is false. */
export function runsOf<T>(items: readonly T[], continues: (previous: T, item: T) => boolean) {
  const runs: T[][] = [];
  for (const item of items) {
    const previous = runs.at(-1)?.at(-1);
    if (previous === undefined || !continues(previous, item)) runs.push([]);
    runs.at(-1)?.push(item);
  }
  return runs;
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return groups;
}
