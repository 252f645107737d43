import { splitMessage } from "../posting/split.ts";

/** About a phone's screen and a half, and well within an embed's description. */
const PAGE_LENGTH = 1800;

/** Lays blocks of Markdown out over as many pages as they need. Nothing is cut. */
export function paginate(blocks: readonly string[]): string[] {
  const pages: string[] = [];
  for (const part of blocks.flatMap((block) => splitMessage(block, PAGE_LENGTH))) {
    const last = pages.at(-1);
    if (last === undefined || last.length + 2 + part.length > PAGE_LENGTH) pages.push(part);
    else pages[pages.length - 1] = `${last}\n\n${part}`;
  }
  return pages;
}
