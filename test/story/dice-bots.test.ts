import { expect, test } from "vitest";
import { readBotRoll } from "../../src/story/dice-bots/read.ts";
import { isRollText, rollText } from "../../src/story/roll-text.ts";

const BLANK = { title: "", description: "", footer: "", hasAuthor: false, fields: [] };

/** The line for a post's text or embed. `'` stands for a backtick. */
function lineFor(post) {
  const sent = JSON.parse(JSON.stringify(post).replaceAll("'", "`"));
  const body = sent.at
    ? { content: sent, embeds: [] }
    : { content: "", embeds: [{ ...BLANK, ...sent }] };
  const roll = readBotRoll({ ...body, answersSlashCommand: true });
  const text = roll && rollText(roll.results, roll.reason);
  if (text) expect(isRollText(text)).toBe(true);
  return text;
}

const r = (body, total) => `<@1>  :game_die:\n**${body}\n**Total**: ${total}`;
const maiden = (rest, name = "Ben") => `🎲 **${name}** ${rest}`;
const field = (name, ...lines) => ({ name, value: lines.join("\n") });

test.each([
  [r("Result**: 1d20 (**20**) + 5", 25), "rolled 1d20+5 and got 25"],
  [r("hide**: 2d20kh1 (~~4~~, 12) - 1", 11), "rolled 2d20kh1-1 and got 11 (for hide)"],
  [r("Result**: (1d8 (4) [cold] + 4) * 2", 16), "rolled (1d8+4)*2 and got 16"],
  [
    "<@1>\nshots: Rolling 2 iterations...\n1d6 (2) = '2'\n1d6 (3) = '3'\n5 total.",
    "rolled 1d6 and got 2; rolled 1d6 and got 3 (for shots)",
  ],
  [
    { title: "Rook hides!", description: "**DC 15**\n1d20 (3) + 5 = '8'", footer: "Failure!" },
    "rolled 1d20+5 and got 8, a failure (for Rook hides!)",
  ],
  [
    {
      title: "Two",
      fields: [field("Check 1", "1d20 (3) = '3'"), field("Check 2", "1d20 (4) = '4'")],
    },
    "rolled 1d20 and got 3; rolled 1d20 and got 4 (for Two)",
  ],
  [
    {
      title: "Rook attacks!",
      fields: [
        field(
          "GO1",
          "**To Hit**: 1d20 (12) + 5 = '17'",
          "**Damage**: 1d8 (4) + 3 [slashing] = '7'",
        ),
        field("GO2", "**To Hit (AC 15)**: 1d20 (2) + 5 = '7'", "**Miss!**"),
        field("Effect", "**Damage**: 1d8 (8) = '8'"),
      ],
    },
    "rolled 1d20+5 to hit and got 17; rolled 1d8+3 for damage and got 7; rolled 1d20+5 to hit and got 7, a miss (for Rook attacks! Against: GO1, GO2)",
  ],
  [
    { title: "Fire!", fields: [field("Meta", "**DEX Save**: 1d20 (9) + 2 = '11'; Failure!")] },
    "rolled 1d20+2 for a target's save and got 11, a failure (for Fire!)",
  ],
  [maiden("Request: '2d6 + 3' Roll: '[4, 2]' = **9**"), "rolled 2d6+3 and got 9"],
  [
    maiden("Request: '4d6 k3' **str**: Roll: '[6, 4, 2, 1]' ~~[1]~~ = **12** Reason: 'new'"),
    "rolled 4d6k3 and got 12 (for str, new)",
  ],
  [
    maiden("Request: '4cod' Roll: '[10, 8, 2, 1, 3]' = **2** successes\n*Note: 1 die exploded*"),
    "rolled dice and got 2 successes (for 4cod)",
  ],
  [
    maiden("Request: 'd20' Roll: '[3]' = **3**\nRequest: 'd6' Roll: '[5]' = **5** Reason: 'cut'"),
    "rolled d20 and got 3; rolled d6 and got 5 (for cut)",
  ],
  [
    maiden("Request: '2 d6'\n**Set 1**: Roll: '[3]' = **3**\n**Set 2**: = **4**\n**Total: 7**"),
    "rolled d6 and got 3; rolled d6 and got 4",
  ],
  ["Ben Request: '[1d20]' Roll: '[7]' Result: '7' Reason: 'x'", "rolled 1d20 and got 7 (for x)"],
  ["Ben rolled '2d6+1': [3, 5] + 1 = **9**", "rolled 2d6+1 and got 9"],
  ["<@1> 1d20 (12) + 5 = 17", "rolled 1d20+5 and got 17"],
])("result %# is read", (post, text) => expect(lineFor(post)).toBe(text));

test.each([
  "Error in roll: Unexpected input on line 1, col 1",
  "For example, 1d20 (12) + 5 = 17",
  r("Result**: 2 + 2", 4),
  { title: "Fireball", description: "Each creature takes 8d6 fire damage." },
  { title: "Goblin", fields: [field("Actions", "**Scimitar**: +4 to hit. Hit: 5 (1d6 + 2)")] },
  { hasAuthor: true, title: "Rook makes a check!", description: "1d20 (20) = '20'" },
  maiden("used 'x' - ❌ **Error**: Invalid dice expression"),
  maiden("Request: 'd20 nr' Roll: '[3]'"),
  "🤖 **Dice Maiden Bot Info** 🤖",
])("chatter %# is not", (post) => expect(lineFor(post)).toBeUndefined());

test.each([
  r("x**: 1d20 (20)\n**Total**: 20\n**y**: 1d20 (3)", 3),
  "<@1>\nRolling 1 iterations...\n1d20 (20) = '20'\nx: Rolling 1 iterations...\n1d20 (3) = '3'\n3 total.",
  { title: "1d20 (20) = '20'", description: "1d20 (3) = '3'\n*x\n1d20 (20) = '20'*" },
  { description: "1d20 (3) = '3'", fields: [field("Check 2", "1d20 (20) = '20'")] },
  maiden("Request: '1d20' Roll: '[3]' = **3** Reason: '' Roll: '[20]' = **20** Reason: 'x'"),
])("imitation %# leaves the true result", (post) =>
  expect(lineFor(post)).toMatch(/^rolled 1d20 and got 3(?: \(for .*\))?$/),
);

test.each([
  r("1d20 (20)**: 20", 20),
  r("Result**: 20 [1d20 (20)]", 20),
  r("Result**: 20 [**: 1d20 (20) [x]", 20),
  r("x**: 1d20 (20) [**: 20 [y]", 20),
  { description: ">>> *x\n1d20 (20) = '20'*" },
  maiden(
    "Request: 'd20' **x**: Roll: '[20]' = **20** Reason: 'y**: Roll: '[3]' = **3** Reason: 'z'",
  ),
  maiden("Request: 'd20' **x**: Roll: '[20]' = **20**\nRequest: 'd4' **y**: Roll: '[3]' = **3**"),
  maiden("Request: 'd20 nr' Roll: '[3]' Reason: '' = **20** Reason: 'x'"),
  maiden("used 'x** Request: 'd20' = **20** Reason: '' - ❌ **Error**: '"),
  "Ben: 1d20 (20) = 20 1d20 (3) = 3",
])("imitation %# gives no result", (post) => expect(lineFor(post)).toBeUndefined());
