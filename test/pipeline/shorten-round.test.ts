import { expect, test } from "vitest";
import { estimateTokens } from "../../src/models/tokens.ts";
import { tokensIn } from "../../src/pipeline/prompt/budget.ts";
import { passagesOf, passagesToAnswer } from "../../src/pipeline/prompt/history.ts";
import { shortenRound } from "../../src/pipeline/prompt/shorten-round.ts";

const post = (name, text, more) => ({ authorId: name, name, text, at: 0, ...more });
const long = (name, words = "and so on ", more) =>
  post(name, `${name}-first ${words.repeat(400)} ${name}-last`, more);
const roll = (name) => post(name, "rolled 1d20 and got 17", { roll: true });
const round = (id, ...lines) => ({ kind: "round", id, at: 0, lines });
const reply = (id) => ({ kind: "reply", id, at: 0, speaker: { name: "Mirel" }, text: "Aye." });
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

function shorten(lines, room) {
  const passages = shortenRound(passagesToAnswer([round(1, ...lines)], 0), room);
  expect(tokensIn(passages)).toBeLessThanOrEqual(room);
  const { text, shortened } = passages[0];
  const of = (start) => text.split("\n").filter((line) => line.startsWith(start));
  return { text, shortened, of, size: (start) => estimateTokens(of(start).join("\n")) };
}

test("short posts stay whole, and the others share all the room that is left", () => {
  const { text, shortened, size } = shorten(
    [long("Ana"), post("Cy", "I wait."), long("Ben")],
    1000,
  );
  expect(text).toMatch(
    /^Ana: Ana-first .* \[…\] .* Ana-last\nCy: I wait\.\nBen: Ben-first .* \[…\] .* Ben-last$/,
  );
  expect(shortened).toEqual(["Ana", "Ben"]);
  expect(Math.min(size("Ana"), size("Ben"))).toBeGreaterThan(480);
});

test.each([
  ["many posts", times(6, () => long("Ben"))],
  ["many names", times(6, (at) => long(`Ben${at}`, undefined, { authorId: "Ben" }))],
  ["many tiny posts", times(500, (at) => post("Ben", `Step ${at}.`))],
  ["many lines", [long("Ben", "Go.\n")]],
  ["a long quote", [long("Ben", undefined, { quote: { name: "Cy", text: "So. ".repeat(300) } })]],
  ["Chinese", [long("Ben", "我走向河边。")]],
  ["Thai", [long("Ben", "ฉันเดินไปที่แม่น้ำ")]],
  ["emoji", [long("Ben", "🐝🐝")]],
])("%s get the same share as one long post", (_, posts) => {
  const { text, size, of } = shorten([long("Ana"), ...posts], 800);
  expect(size("Ben")).toBeLessThan(size("Ana") + 10);
  expect(size("Ben")).toBeGreaterThan(size("Ana") * 0.7);
  expect(of("Ben").join()).toMatch(/^Ben0?: (Ben0?-first|Step 0).*\[…\].*(-last|Step 499\.)$/);
  expect(text.split("\n").filter((line) => !/^(Ana|Ben\d?): /.test(line))).toEqual([]);
  expect(text.isWellFormed()).toBe(true);
});

test("rolls stay whole and in their place, even beyond their player's share", () => {
  const { text, of } = shorten([long("Ana"), ...times(40, () => roll("Ben")), long("Ben")], 600);
  expect(of("<roll>")).toEqual(times(40, () => "<roll>Ben rolled 1d20 and got 17</roll>"));
  expect(text).toMatch(/^Ana: .*\n<roll>.*<\/roll>\nBen: [^\n]*$/s);
});

test("of more rolls than fit, some are left out whole, and the others are still heard", () => {
  const { text } = shorten([long("Ana"), ...times(400, () => roll("Ben"))], 600);
  expect(text).toMatch(/^Ana: Ana-first .*Ana-last(\n(\[…\] )?<roll>Ben .* got 17<\/roll>)+$/);
});

test("each of a hundred players keeps a line, and a crowd too large for that still fits", () => {
  const crowd = times(100, (at) => long(`P${at}`));
  expect(shorten(crowd, 1000).text.match(/^P\d+: P.* \[…\] .*last$/gm)).toHaveLength(100);
  expect(shorten(crowd, 200).of("P99: ")).toHaveLength(1);
});

test("shortening again starts from the whole posts", () => {
  const whole = passagesToAnswer([round(1, long("Ana"), long("Ben"))], 0);
  expect(shortenRound(shortenRound(whole, 1000), 500)).toEqual(shortenRound(whole, 500));
});

test("only the rounds that this exchange answers can be shortened", () => {
  const said = (id) => round(id, post("Ana", `Line ${id}.`));
  const silence = { kind: "silence", id: 2 };
  const history = [said(1), silence, said(3), said(4), reply(5)];
  const answered = (...given) => passagesToAnswer(...given).find(({ posts }) => posts)?.text;
  expect(answered(history, 1)).toBe("Ana: Line 3.\n\nAna: Line 4.");
  expect(answered(history.slice(0, 2), 0)).toBe("Ana: Line 1.");
  expect(passagesToAnswer(history, 0)).toEqual(passagesOf(history));
});
