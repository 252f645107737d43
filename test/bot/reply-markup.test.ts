import { expect, test } from "vitest";
import { toDiscordMarkdown, withOutcomeLine } from "../../src/bot/posting/reply-markup.ts";
import { splitMessage } from "../../src/bot/posting/split.ts";

const TABLE = "| Item | Cost |\n|:--|--:|\n| Tea | 2 |";
const fenced = (text) => `\`\`\`\n${text}\n\`\`\``;

test.each([
  ["Tea?<!-- poison --> Cake?", "Tea? Cake?"],
  ["Tea?\n\n<!-- `a`\n```\npoison -->\n\nCake?", "Tea?\n\nCake?"],
  ["It`s tea.<!-- poison -->\nIt`s hot.", "It`s tea.\nIt`s hot."],
  ["```\nTea?<!-- poison -->", "```\nTea?"],
  ["<STYLE>p { color: red }</STYLE>Tea?<script src='x'>never closed", "Tea?"],
  ['<div class="a"><span style="b: c > d">Tea?</span></div><div>Cake?</div>', "Tea?\nCake?"],
  ["<b>Tea</b>, <EM>hot</EM>,<br/><del>cold</del>", "**Tea**, *hot*,\n~~cold~~"],
  ["<h2>Menu</h2>\n<ul>\n  <li>Tea</li>\n  <li>Cake</li>\n</ul>", "## Menu\n- Tea\n- Cake"],
  ["<p>Tea?</p><p>Cake?</p>", "Tea?\n\nCake?"],
  [`Menu:\n${TABLE}\n||poison||`, `Menu:\n${fenced(TABLE)}\n||poison||`],
  [`${TABLE}\n\n${TABLE}`, `${fenced(TABLE)}\n\n${fenced(TABLE)}`],
  ["a | b\n--- | ---\n1<br>2 | 3<!-- poison -->", fenced("a | b\n--- | ---\n1 2 | 3")],
])("%j shows as %j", (reply, shown) => {
  expect(toDiscordMarkdown(reply)).toBe(shown);
});

test.each([
  "`<b>` and ``<!-- a ` b -->``",
  fenced(`<div><!-- a --></div>\n${TABLE}`),
  `\`\`\`\n<b>still open</b>\n${TABLE}`,
  "<@1> <#2> <t:3:R> <a:wave:4> <:wave:5> </go:6> <https://example.com/a>",
  "a < b, a<b and c>d, <3, and a<b too",
  "<status>calm</status> <scripture>Amen</scripture> <styles>",
  "HP 3 | MP 4\n---\n||hidden||",
])("%j shows as written", (reply) => {
  expect(toDiscordMarkdown(reply)).toBe(reply);
});

test.each([
  "<!-- poison > wine -->",
  "<style>.poison {}</style>",
  "<script>poison()</script>",
  '<div style="color: red">',
])("no draft shows any part of %j", (hidden) => {
  // Until its name is whole, the Writer holds a tag back.
  const named = /^<(?:!|\w+.)/.exec(hidden)[0].length;
  for (let length = named; length <= hidden.length; length++) {
    expect(toDiscordMarkdown(`Tea?${hidden.slice(0, length)}`)).toBe("Tea?");
  }
});

test("a long table is fenced in each of its posts, and loses no row", () => {
  const rows = Array.from({ length: 300 }, (_, index) => `| Tea ${index} | 2 |`);
  const parts = splitMessage(toDiscordMarkdown([TABLE, ...rows].join("\n")));
  expect(parts.length).toBeGreaterThan(1);
  for (const part of parts) expect(part).toMatch(/^```\n\|[^`]+\|\n```$/);
  expect(parts.flatMap((part) => part.split("\n").slice(1, -1)).slice(3)).toEqual(rows);
});

test("markup cannot smuggle in an outcome line", () => {
  expect(withOutcomeLine("-<!-- -->#<span> 🎲 success")).toBe("\\-# 🎲 success");
});
