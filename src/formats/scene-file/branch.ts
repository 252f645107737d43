import type { FileMessage, FileReply, HiddenLine, SceneFile } from "./schema.ts";

export function activeBranch({ header, messages }: SceneFile): FileMessage[] {
  const branch: FileMessage[] = [];
  for (let at = messages[header.head]; at; at = "parent" in at ? messages[at.parent] : undefined) {
    branch.push(at);
  }
  return branch.reverse();
}

function grouped<T>(items: readonly T[], keyOf: (item: T) => number): Map<number, T[]> {
  const groups = new Map<number, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** Hidden lines, by the id of the message that they follow. */
export const hiddenLines = ({ hidden }: SceneFile): Map<number, HiddenLine[]> =>
  grouped(hidden, ({ after }) => after);

/** Replies by their parent's id, oldest first. */
export const takesByParent = ({ messages }: SceneFile): Map<number, FileReply[]> =>
  grouped(
    messages.filter((message) => message.kind === "reply"),
    ({ parent }) => parent,
  );
