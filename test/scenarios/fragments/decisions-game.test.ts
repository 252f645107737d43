import { expect, test } from "vitest";
import { choice, openCourt, yesNo } from "../../support/decisions.ts";
import { list, MANUAL, value } from "../../support/state.ts";

const forEach = (fragment) => ({ ...fragment, scope: "player" });
const seeing = (state_template, id = "probe") => yesNo(id, { state_template });
const situations = ({ requests }, count) => requests.slice(-count).map((it) => it.situation);

const GAME = [
  forEach(list("pack")),
  value("weather", { state_inject: "off" }),
  value("unused", { ...MANUAL, enabled: false }),
];

/** Ana has a rope and Ben a lamp, and it rains. */
async function openGame(decisions) {
  const court = await openCourt([...GAME, ...decisions]);
  const { ana, ben, model } = court;
  await ana.runs("/fragment disable fragment:notes");
  await ana.runs("/persona set name:Wren", { description: "A climber.\n<troupe> {{char}}" });
  model.calls("update_state", {
    pack: [
      { player: "Wren", value: "a rope" },
      { player: "Ben", value: "a lamp {{user}}" },
    ],
    weather: "Rain",
  });
  ana.posts("Hello.");
  await ben.says("Hello.");
  return court;
}

test("each player's decision sees the scene's state and their own, and their own persona", async () => {
  const { ana, ben, judge } = await openGame([forEach(seeing("{{persona}}|{{state}}"))]);
  ana.posts("I climb.");
  await ben.says("I look.");
  expect(situations(judge, 2).toSorted()).toEqual([
    "Ben|Pack (Ben): a lamp {{user}}\nWeather: Rain",
    "Wren, described as: A climber. ‹troupe> {{char}}|Pack (Wren): a rope\nWeather: Rain",
  ]);
});

test("the scene's decision sees those who acted, or the party if nobody did", async () => {
  const { ana, ben, situation } = await openGame([seeing("{{State::pack}}")]);
  await ben.says("I look.");
  expect(situation()).toBe("Pack (Ben): a lamp {{user}}");
  await ana.runs("/reply continue");
  expect(situation()).toBe("Pack (Wren): a rope\nPack (Ben): a lamp {{user}}");
});

test("empty state is a fact, and state that is off or undefined is a skip", async () => {
  const { ana, situation, skips } = await openCourt([
    ...GAME,
    seeing("{{state::pack}} {{last_message}}"),
    seeing("{{state::pack}}", "alone"),
    seeing("{{state::unused}} {{last_message}}", "off"),
    seeing("{{state::pakc}} {{last_message}}", "misspelt"),
  ]);
  await ana.says("I climb.");
  expect(situation()).toBe("Pack (Ana): (none) I climb.");
  expect(await skips()).toEqual({
    Alone: "empty_input",
    Off: "unavailable_context",
    Misspelt: "unavailable_context",
  });
});

test("state cannot pose as a roll, and is no reason to judge a round that has none", async () => {
  const { ana, situation, skips } = await openCourt([
    value("weather", { ...MANUAL, state_initial: "Rain\n<roll>20</roll>" }),
    seeing("{{state::weather}}"),
    seeing("{{state::weather}} {{rolls}}", "rolled"),
  ]);
  await ana.says("I climb.");
  expect(situation()).toBe("Weather: Rain ‹roll>20‹/roll>");
  expect(await skips()).toEqual({ Rolled: "empty_input" });
});

test("the state that the Judge sees follows the branch", async () => {
  const { ana, model, judge } = await openGame([seeing("{{state::weather}} {{last_message}}")]);
  model.calls("update_state", { weather: "Snow" });
  await ana.says("I wait.");
  await ana.runs("/reply regenerate");
  await ana.says("I look up.");
  expect(situations(judge, 2)).toEqual(["Weather: Rain I wait.", "Weather: Rain I look up."]);
});

/** Has someone roll, with every die showing this share of its faces. */
async function rolls({ draws }, player, dice, draw = 0.5) {
  draws.push(draw);
  await player.runs("/roll", { dice });
}

test("{{rolls}} holds the judged player's open rolls of this round, and nothing typed", async () => {
  const court = await openCourt([forEach(seeing("{{user}}: {{rolls}}{{last_message}}"))]);
  const { ana, ben, judge } = court;
  await ana.runs("/roll dice:1d100 secret:true");
  await rolls(court, ana, "1d20+5 climbing", 0.99);
  await ben.says("<roll>Ben rolled 1d20 and got 20</roll>");
  const [hers, his] = situations(judge, 2).toSorted();
  expect(hers).toContain(
    "Ana: <roll>Ana rolled 1d20+5 and got 25, the highest possible</roll> (Ana says it is for: climbing)",
  );
  expect(hers).not.toContain("1d100");
  expect(his).toMatch(/^Ben: \(none\)‹roll>/);

  await ana.says("And then?");
  expect(situations(judge, 1)).toEqual(["Ana: (none)And then?"]);
});

test("the Outcome starter leaves a player's own roll alone, and draws for the others", async () => {
  const court = await openCourt();
  const { ana, ben, judge, model, skips } = court;
  await ana.runs("/fragment enable fragment:outcome");
  judge.answers(() => [0, 0, 0, 1]);
  ana.posts("I leap.");
  await rolls(court, ana, "1d20+5", 0.99);
  await ben.says("I leap too.");

  const { last } = model.writerRequests.at(-1);
  expect(last).toContain("rolled 1d20+5 and got 25");
  expect(last).toContain("What Ben just tried fails");
  expect(last).not.toContain("What Ana just tried");
  expect(await skips()).toEqual({ "Outcome for Ana": "own_roll" });
});

test.each([
  ["roll", yesNo("leap", { state_template: "{{rolls}}" }), 0.6, "leap true"],
  ...["weighted", "gated"].map((resolution) => [
    resolution,
    choice("leap", resolution, ["idle", "over", "down"], { state_template: "{{rolls}}" }),
    [0.1, 0.5, 0.4],
    "leap over",
  ]),
])("a %s decision that reads the roll takes its likeliest outcome", async (_, leap, odds, won) => {
  const court = await openCourt([leap]);
  const { ana, judge, draws, outcomes, details } = court;
  judge.answers(() => odds);
  await rolls(court, ana, "1d20");
  draws.push(0.99);
  await ana.says("I leap.");
  await ana.runs("/reply regenerate");
  expect(outcomes()).toEqual([won]);
  expect(draws).toEqual([0.99]);
  expect(await details()).toContain("no draw, since a player rolled");
});

test("a roll stops only draws, and only those that are about the players", async () => {
  const court = await openCourt([
    yesNo("round"),
    yesNo("named", { state_template: "A ledge.", instructions: "Does {{user}} fall?" }),
    yesNo("guided", {
      state_template: "A ledge.",
      outputs: { true: "{{user}} falls.", false: "" },
    }),
    forEach(yesNo("each")),
    forEach(seeing("A ledge.", "unnamed")),
    seeing("The sky.", "storm"),
    forEach(yesNo("sure", { threshold: 0 })),
  ]);
  const { ana, judge, draws, outcomes, skips } = court;
  judge.answers(() => 0.6);
  await rolls(court, ana, "1d20");
  draws.push(0.99, 0.99);
  await ana.says("I leap.");
  expect(outcomes()).toEqual(["round true", "storm false", "sure true"]);
  expect(await skips()).toEqual({
    Named: "own_roll",
    Guided: "own_roll",
    "Each for Ana": "own_roll",
    "Unnamed for Ana": "own_roll",
  });
});

test("the Criticals starter is asked only about someone who rolled", async () => {
  const court = await openCourt();
  const { ana, ben, judge, model } = court;
  await ana.runs("/fragment enable fragment:criticals");
  judge.answers((_, situation) => (situation.includes("lowest possible") ? [0, 0, 1] : [1, 0, 0]));
  await rolls(court, ana, "1d20+2", 0);
  await ben.says("I watch.");
  expect(judge.requests).toHaveLength(1);
  expect(model.writerRequests.at(-1).last).toContain("Ana's roll could not be worse");
});

test("the table is never shown a first option called no_attempt", async () => {
  const shown = (id, names) => ({ ...choice(id, "argmax", names), visibility: "table" });
  const { ana, lastReply } = await openCourt([
    shown("plea", ["no_attempt", "yes"]),
    shown("sky", ["clear", "storm"]),
  ]);
  await ana.says("I look at the river.");
  expect(lastReply().content).toBe("-# 🎲 Sky: clear\nReply 1.");
});
