import { groupBy } from "../../lib/groups.ts";
import type { FileHiddenLine, FileMessage, SceneFile } from "./schema.ts";

export function activeBranch({ header, messages }: SceneFile): FileMessage[] {
  const branch: FileMessage[] = [];
  for (let at = messages[header.head]; at; at = "parent" in at ? messages[at.parent] : undefined) {
    branch.push(at);
  }
  return branch.reverse();
}

/** Hidden lines, by the id of the message that they follow. */
export const hiddenLines = ({ hidden }: SceneFile): Map<number, FileHiddenLine[]> =>
  groupBy(hidden, ({ after }) => after);
