import { expect, test } from "vitest";
import { rowsIn } from "../../support/chats.ts";
import { addServer, cardFile, openTable } from "../../support/table.ts";

const PREMISE = "Neon Row, 2091. The players are couriers with a stolen chip.";
const OPENING = "Rain runs down the signs of Neon Row.";

async function narratedTable(server) {
  const table = await openTable();
  if (server) await table.ana.runs(`/server set ${server}`);
  table.model.writes(OPENING);
  await table.ana.runs("/scene start", { premise: PREMISE });
  return table;
}

test("an opening that a restart cuts short is written once", async () => {
  const { ana, channel, model, restart, story } = await openTable();
  const opening = model.streams();
  await ana.run(channel, "/scene start", { premise: PREMISE });
  await opening.started;
  model.writes(OPENING);
  await restart();
  expect(story()).toEqual([`Narrator: ${OPENING}`]);
});

test("an opening that a limit holds back can be asked for later", async () => {
  const { ana, channel, model, story, wait } = await narratedTable();
  await ana.runs("/server limits starts:1");
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  await ana.runs("/scene start", { premise: PREMISE });
  expect([...channel.log.values()].at(-1).text).toMatch(
    /has started.*limit lifts.*\/reply continue/,
  );
  await wait(60);
  model.writes("Sirens.");
  await ana.runs("/reply continue");
  expect(story().at(-1)).toBe("Narrator: Sirens.");
  expect(model.requests.at(-1).task).toBe(model.requests[0].task);
});

test("a narrator keeps a passer-by's words in a sentence that starts with a player", async () => {
  const { ben, model, lastReply } = await narratedTable();
  const kept = [
    'You see the guard turn and shout, "Stop!"',
    'You flinch as the barman looks up and says, "We are closed."',
    'You knock, and a voice coughs and asks, "Who is there?"',
    'You reach the clerk, who sighs and says, "Next."',
    'Ben watches the pilot lean over and whisper, "Tomorrow."',
    '"Thief," you barely hear over the wind.',
    '"Keep out," you make out on the door.',
    '"Midnight," you overhear.',
  ];
  const shown = [];
  for (const written of [...kept, 'You step up and say, "Let us in."']) {
    model.writes(`${written} Rain, ${shown.length}.`);
    await ben.says("*I go on.*");
    shown.push(lastReply().content.replace(/ ?Rain, \d\.$/, ""));
  }
  expect(shown).toEqual([...kept, ""]);
});

test("a narrator voices a character who has left, but not a player who has taken their name", async () => {
  const { ana, ben, model, lastReply } = await narratedTable();
  await ana.runs("/cast npc name:Tilda description:A smith.");
  await ana.runs("/narrate as:Tilda text:Mind the sparks.");
  await ana.presses((await ana.runs("/cast remove character:Tilda")).message, "Remove");
  model.writes("The forge roars.\nTilda: I told you so.");
  await ben.says("*I touch the anvil.*");
  expect(lastReply().content).toContain("I told you so");

  await ben.runs("/persona set name:Tilda");
  model.writes("The door opens.\nTilda: I surrender.");
  await ben.says("*I look up.*");
  expect(lastReply().content).toBe("The door opens.");
});

test("a passer-by who joins the cast answers what is said to their earlier post", async () => {
  const { ana, ben, model, lastReply } = await narratedTable("agent:false");
  await ana.runs("/narrate as:Guard text:Halt.");
  const halt = lastReply();
  await ana.runs("/cast npc name:Guard description:Bored.");
  model.writes("Papers.").writes("A gull cries.").writes("Because I say so.");

  await ben.says("Good evening.");
  expect(lastReply().name).toBe("Guard");
  await ana.runs("/cast speak character:Narrator");
  await ben.says("Why?", { replyTo: halt });
  expect(lastReply().name).toBe("Guard");
});

test("a set-up's narrator answers what is said to a passer-by", async () => {
  const { ana, ben, model, lastReply } = await openTable();
  await ana.runs("/server set agent:false judge:off");
  await ana.runs("/scene start setup:adventure");
  await ana.runs("/narrate as:Guard text:Halt.");
  model.writes("The guard spits.");
  await ben.says("Why?", { replyTo: lastReply() });
  expect(lastReply().name).toBe("Narrator");
});

test("the Narrator comes back from a SillyTavern chat as itself", async () => {
  const { ana, ben, house, model, settled } = await narratedTable();
  await ana.runs("/narrate as:Guard text:Halt.");
  model.writes("The guard lets you by.");
  await ben.says("*I pay.*");
  const { message } = await ana.runs("/scene export format:sillytavern");
  const [{ data }] = message.files;
  const posts = rowsIn(data).slice(1);
  expect(posts.map(({ name, extra }) => [name, extra.type])).toEqual([
    ["Narrator", undefined],
    ["Guard", "narrator"],
    ["Ben", undefined],
    ["Narrator", undefined],
  ]);

  const away = addServer(house);
  await settled();
  await away.ana.runs("/scene import", { file: { name: "chat.jsonl", data } });
  expect((await away.ana.runs("/character list")).text).not.toMatch(/Narrator/);
  model.writes("The gate stays shut.");
  await away.ana.runs("/reply regenerate");
  expect(away.story().at(-1)).toBe("Narrator: The gate stays shut.");
  expect(model.requests.at(-1).system).toBe(model.requests[0].system);
});

test("a chat's Narrator is the server's own, where it has one", async () => {
  const { ana, model } = await openTable();
  await ana.runs("/character import", {
    file: cardFile({ name: "Narrator", description: "Wry." }),
  });
  const data = Buffer.from(JSON.stringify({ name: "Narrator", is_user: false, mes: "Fog." }));
  await ana.runs("/scene import", { file: { name: "chat.jsonl", data } });
  model.writes("More fog.");
  await ana.says("Hello?");
  expect(model.requests[0].text).toContain("Wry.");
});
