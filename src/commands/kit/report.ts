import type { View } from "../../bot/answer.ts";
import { paginate } from "../../bot/pages.ts";

/** Blocks of Markdown that are told once, and so cannot be paged. What overflows comes as a file. */
export function report(blocks: readonly string[]): Required<Pick<View, "content" | "files">> {
  const text = blocks.filter(Boolean).join("\n\n");
  const [first = "", ...rest] = paginate([text]);
  if (rest.length === 0) return { content: first, files: [] };
  return {
    content: `${first}\n\n**There is more: the whole report is attached.**`,
    files: [{ name: "report.txt", text }],
  };
}

export const bullets = (lines: readonly string[]): string =>
  lines.map((line) => `- ${line}`).join("\n");
