import { ROOT } from "../../story/message.ts";

/** By id: the parent of each of a file's messages, which always has a lower id. */
type Parents = readonly (number | undefined)[];

/** By id: how many messages follow from each, on any branch. */
export function descendantCounts(parents: Parents): number[] {
  const counts = parents.map(() => 0);
  for (let id = parents.length - 1; id > ROOT; id--) {
    const parent = parents[id] ?? ROOT;
    counts[parent] = (counts[parent] ?? 0) + (counts[id] ?? 0) + 1;
  }
  return counts;
}

/**
 * Returns a test of whether one message is earlier on another's branch. It walks no branch: counted
 * depth first, a message's descendants take the places right after its own.
 */
export function ancestorTest(parents: Parents): (earlier: number, id: number) => boolean {
  const counts = descendantCounts(parents);
  const places = [0];
  /** By id: the last place that a descendant has been given. */
  const ends = [0];
  for (let id = ROOT + 1; id < parents.length; id++) {
    const parent = parents[id] ?? ROOT;
    const place = (ends[parent] ?? 0) + 1;
    ends[parent] = place + (counts[id] ?? 0);
    places.push(place);
    ends.push(place);
  }
  return (earlier, id) => {
    const place = places[id] ?? 0;
    return (places[earlier] ?? 0) < place && place <= (ends[earlier] ?? 0);
  };
}
