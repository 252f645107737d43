import { clip, oneLine } from "../../lib/text.ts";
import { CODE_PATTERN, withoutHidden } from "../../story/hidden-text.ts";
import { literal } from "../markdown.ts";

/** Marks where a block starts or ends. With the whitespace around it, it becomes one line break. */
const EDGE = "\f";

/** The HTML tags that we know, with the Markdown for the opening and for the closing one. */
const MARKDOWN: [names: string, open: string, close: string][] = [
  ["b strong", "**", "**"],
  ["i em", "*", "*"],
  ["u ins", "__", "__"],
  ["s del strike", "~~", "~~"],
  ["code kbd", "`", "`"],
  ["q", '"', '"'],
  ["br", "\n", "\n"],
  ["h1", `${EDGE}# `, EDGE],
  ["h2", `${EDGE}## `, EDGE],
  ["h3 h4 h5 h6", `${EDGE}### `, EDGE],
  ["li", `${EDGE}- `, EDGE],
  ["td th", "", " "],
  ["p hr blockquote", `${EDGE}\n\n`, `${EDGE}\n\n`],
  ["div center pre section article details summary figure figcaption html body", EDGE, EDGE],
  ["ul ol dl dt dd table thead tbody tfoot tr caption", EDGE, EDGE],
  ["span font a img small big sub sup mark abbr cite marquee audio video source", "", ""],
];
const TAGS = new Map(
  MARKDOWN.flatMap(([names, open, close]) =>
    names.split(" ").map((name) => [name, { open, close }] as const),
  ),
);

const NAME = [...TAGS.keys()].join("|");
/** HTML allows any word as an attribute, but then "a<b and c>d" would hold a tag. */
const ATTRIBUTE =
  /\s+(?:[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)|open|controls|autoplay|loop|muted)/.source;
const TAG = String.raw`<(/?)(${NAME})(?:${ATTRIBUTE})*\s*/?>`;
/** A tag that the end of a draft cuts off. After one letter, as in "a<b too", it needs an `=`. */
const HALF_TAG = String.raw`<(?:${NAME})(?: [\w-]+=[^<>\n]*|(?<=\w\w) [\w-]*)$`;
/** Matches HTML tags, and code, whose tags must stay. An unfinished fence counts as code. */
const HTML = new RegExp(
  String.raw`(\`\`\`[\s\S]*?(?:\`\`\`|$)|${CODE_PATTERN})|${TAG}|${HALF_TAG}`,
  "gi",
);
const FENCED = /(```[\s\S]*?(?:```|$))/;

/** A reply as Discord can show it, which draws neither HTML nor tables. */
export function toDiscordMarkdown(reply: string): string {
  const tabled = withoutHidden(reply)
    .split(FENCED)
    .map((part, index) => (index % 2 === 0 ? withTablesFenced(part) : part))
    .join("");
  return withoutHtml(tabled).trim();
}

function withoutHtml(text: string): string {
  return text
    .replace(HTML, (_, code?: string, slash?: string, name = "") => {
      return code ?? TAGS.get(name.toLowerCase())?.[slash ? "close" : "open"] ?? "";
    })
    .replace(/\s+/g, (gap) => {
      if (!gap.includes(EDGE)) return gap;
      return gap.includes("\n\n") ? "\n\n" : "\n";
    });
}

/** Whether a line is a table row. One that starts with `||` is a spoiler instead. */
const isRow = (line = "") => line.includes("|") && !line.startsWith("||");

/** The line of dashes under a table's headings. */
const isDivider = (line = "") => isRow(line) && line.includes("-") && /^[\s|:-]+$/.test(line);

function withTablesFenced(text: string): string {
  const lines = text.split("\n");
  let inTable = false;
  return lines
    .map((line, index) => {
      const opens = !inTable && isRow(line) && isDivider(lines[index + 1]);
      if (!opens && !inTable) return line;
      inTable = isRow(lines[index + 1]);
      // Inside the fence a tag would show, and a `<br>` would break the row.
      const row = withoutHtml(line).replace(/\n+/g, " ");
      return `${opens ? "```\n" : ""}${row}${inTable ? "" : "\n```"}`;
    })
    .join("\n");
}

/** Stands in for a reply that is all hidden. Its buttons need a post, which cannot be empty. */
const NOTHING_TO_SHOW = "-# …";

/** Begins the small line that says which state a reply changed. */
export const STATE_MARK = "📋";

const FALSE_LINE = new RegExp(String.raw`^ *(?=-#\s+(?:🎲|${STATE_MARK}))`, "gm");

/** A reply's text under one small line with the outcomes that the table may see. */
export function withOutcomeLine(reply: string, outcomes: readonly string[] = []): string {
  const shown = toDiscordMarkdown(reply) || (reply.trim() && NOTHING_TO_SHOW);
  // A player could talk the model into writing a false outcome or state line, so any is escaped.
  const text = shown.replace(FALSE_LINE, "\\");
  if (outcomes.length === 0) return text;
  return `-# 🎲 ${literal(clip(oneLine(outcomes.join(" · ")), 600))}\n${text}`;
}
