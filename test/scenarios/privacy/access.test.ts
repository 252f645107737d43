import { ComponentType, InteractionType, ApplicationCommandOptionType as Option } from "discord.js";
import { expect, test } from "vitest";
import { features } from "../../../src/commands/index.ts";
import { interact } from "../../support/discord/client/answer.ts";
import { addServer, cardFile, openTable } from "../../support/table.ts";

/** The owner has removed the watcher. The stranger manages another server, and has no scene there. */
const PLAYERS = ["manager", "gm", "owner", "co-owner", "player"];
const IN_THE_SCENE = [...PLAYERS, "watcher"];
const EVERYONE = [...IN_THE_SCENE, "stranger"];

/**
 * Who may use what, by a pattern for its name: `/` for a command, `menu ` for a message command,
 * and bare for a button, select or form. The first match counts. "controls" stands for the owners,
 * and for players too where a setting lets them: `controls` and `own-state` are switched together here.
 */
const WHO_MAY = [
  [/^\/(persona \w+|roll|help|privacy|scene (list|open))$/, EVERYONE],
  [/^(persona(-\w+)?|help(-topic)?|scenes|privacy(-[\w-]+)?)$/, EVERYONE],
  [/^\/campaign start$/, ["manager", "gm", "stranger"]],
  // These go by who owns the campaign and the scene, which is in campaigns/commands.test.ts.
  [/^\/campaign (join|leave)$/, IN_THE_SCENE],
  [/^(\/campaign (show|list|delete)|campaigns?|campaign-delete)$/, EVERYONE],
  [/^\/(scene show|cast list|state show|leave|recap|x)$/, IN_THE_SCENE],
  [/^\/(pass|go|whisper|notify)$/, PLAYERS],
  // What only owners may do with these is in memory/pins.test.ts.
  [/^(\/memory (add|search|list|forget)|memory|menu Remember)$/, PLAYERS],
  [/^(scene|cast|state-board|recap|notes|menu (X-card|Translate))$/, IN_THE_SCENE],
  [/^(\/reply (regenerate|continue|take|stop)|menu (Regenerate|Next take))$/, "controls"],
  [/^(retry|regenerate|take|stop|change-story)$/, "controls"],
  [/^(\/scene (start|import)|setup-start)$/, ["manager", "gm", "stranger"]],
  [/^(\/scene (owner|delete)|scene-delete)$/, ["manager", "owner"]],
  [
    /^\/(scene (set|fragments|players|pause|resume|end|checkpoint|compress|summary|export))$/,
    ["owner"],
  ],
  // Of the owners, only those who may author get past `/cast keep`'s own check.
  [/^\/cast (npc|keep)$/, ["owner"]],
  [
    /^\/(cast (add|remove|exit|enter|mute|unmute|move|sheet|speak)|reply (rewrite|edit|fix|replay|undo))$/,
    ["owner"],
  ],
  // Which state a player may correct is in fragments/own-state.test.ts.
  [/^(\/state (set|clear|add|edit|retire)|state-retry)$/, "controls"],
  [/^\/(state (history|purge)|inspect|direct|narrate)$/, ["owner"]],
  [/^\/initiative (start|next|end)$/, ["owner"]],
  [/^menu (Rewrite|Edit reply|Fix reply|Replay|Inspect)$/, ["owner"]],
  [/^((inspect|state)(-\w+)?|(scene|cast|reply)-[\w-]+|players|take-back)$/, ["owner"]],
  [/^(summary|chapters?)(-[\w-]+)?$/, ["owner"]],
  // The stranger's server has no scene to export.
  [/^\/setup export$/, ["manager", "gm"]],
  [/^(\/setup (import|list|delete)|setups|setup-delete)$/, ["manager", "gm", "stranger"]],
  [/^\/(character|lore|fragment) \w+$/, ["manager", "gm", "stranger"]],
  [
    /^(character|greeting|lore|lorebook|fragment|unusable|outcome)s?(-[\w-]+)?$/,
    ["manager", "gm", "stranger"],
  ],
  [/^(\/server [\w-]+|(server|phrases|endpoint|usage)(-[\w-]+)?)$/, ["manager", "stranger"]],
];

/** A co-owner may use all that the owner may, but for these. Tried bare, `/scene owner` is a takeover. */
const NOT_SHARED = /^(\/scene (owner|delete)|scene-delete)$/;

const DENIED =
  /^(Only the scene's owner|That takes Manage Server|Starting a scene takes|There is no scene in this channel|That belongs to no scene|You are watching)/;

const SECRETS = /hemlock|Mirel|cellar/;

function allowedFor(name, controls) {
  const [, who] = WHO_MAY.find(([pattern]) => pattern.test(name)) ?? [];
  if (!who) throw new Error(`Say in WHO_MAY who may use "${name}".`);
  if (who === "controls") return controls === "owner" ? ["owner", "co-owner"] : PLAYERS;
  return who.includes("owner") && !NOT_SHARED.test(name) ? [...who, "co-owner"] : who;
}

async function openHouse(controls) {
  const table = await openTable();
  const { house, ana, guild, join, model, channel, settled } = table;
  const role = guild.addRole("GM");
  const elsewhere = addServer(house);
  const people = {
    manager: ana,
    gm: join("Gia", { roles: [role] }),
    owner: join("Olly"),
    "co-owner": join("Coco"),
    player: table.ben,
    watcher: join("Wat"),
    stranger: elsewhere.ana,
  };
  await settled();
  model.otherwise(({ tool }) => (tool ? {} : "Come down to the cellar."));
  await ana.runs("/server gm-role", { role });
  await ana.runs("/character import", {
    file: cardFile({ name: "Mirel", description: "She keeps hemlock." }),
  });
  await ana.runs("/scene start character:Mirel");
  await ana.runs("/scene owner", { member: people.owner });
  await people.owner.runs("/scene owner share:true", { member: people["co-owner"] });
  await people.owner.runs("/scene players", { remove: people.watcher });
  await people.owner.runs(`/scene set controls:${controls} stream:final`);
  await people.owner.runs(`/scene set own-state:${controls === "players"}`);
  await people.owner.runs("/state add fragment:notes text:It was hemlock.");
  await people.player.says("Hello?");
  const [, sceneId] = table.lastReply().controls[0].custom_id.split(":");

  const anchors = new Map();
  for (const person of Object.values(people))
    anchors.set(person, (await person.runs("/help")).message);
  const channelOf = (who) => (who === "stranger" ? elsewhere.channel : channel);
  return { ...table, people, anchors, sceneId, channelOf };
}

/** Has each person try one thing, and holds what they get against the table. */
async function check({ people, settled }, name, allowed, attempt, who = EVERYONE) {
  for (const role of who) {
    const answer = await attempt(people[role], role);
    await settled();
    const texts = [answer.text, ...answer.followUps.map(({ text }) => text)];
    const denied = texts.some((text) => DENIED.test(text));
    expect({ name, role, allowed: !denied }).toEqual({
      name,
      role,
      allowed: allowed.includes(role),
    });
    if (denied) expect(answer.ephemeral && answer.message.components).toEqual([]);
    if (denied || role === "stranger") expect(texts.join()).not.toMatch(SECRETS);
  }
}

function sampleOptions({ options }) {
  const sample = ({ type, choices, min_value: least }) => {
    if (choices) return choices[0].value;
    if (type === Option.Attachment) return { name: "empty.json", data: Buffer.from("{}") };
    return type === Option.Integer ? least : "x";
  };
  const required = Object.entries(options).filter(([, option]) => option.required);
  return Object.fromEntries(required.map(([name, { declaration }]) => [name, sample(declaration)]));
}

const all = (kind) => features.flatMap((feature) => feature[kind] ?? []);
const isControl = (name) => WHO_MAY.find(([pattern]) => pattern.test(name))?.[1] === "controls";

test.each(["players", "owner"])("every command, under controls: %s", async (controls) => {
  const house = await openHouse(controls);
  const { people, channelOf, lastReply } = house;
  const matters = (name) => controls === "players" || isControl(name);

  for (const { name } of all("messageCommands").filter((it) => matters(`menu ${it.name}`))) {
    const onReply = async (person) => {
      // An X-card takes the reply away from whoever tries next.
      if (!lastReply()) await people.owner.runs("/narrate text:Rain. as:Mirel");
      return person.runsOn(lastReply(), name);
    };
    await check(house, name, allowedFor(`menu ${name}`, controls), onReply, IN_THE_SCENE);
  }
  for (const command of all("commands").filter((it) => matters(`/${it.name}`))) {
    const line = `/${command.name}`;
    await check(house, line, allowedFor(line, controls), async (person, role) => {
      const answer = await person.runs(line, sampleOptions(command));
      // Put back what the rest of the table depends on.
      if (line === "/scene owner" && role === "manager")
        await person.runs(line, { member: people.owner });
      if (line === "/scene start" && role === "stranger") {
        await person.presses((await person.runs("/scene end")).message, "End the scene");
      }
      if (line === "/server gm-role" && role === "manager") {
        await person.runs(line, { role: channelOf(role).guild.roles.at(-1) });
      }
      return answer;
    });
  }
});

test("every autocomplete offers nothing to those who may not use its command", async () => {
  const { people, channelOf } = await openHouse("owner");
  let offers = 0;
  for (const command of all("commands")) {
    const allowed = allowedFor(`/${command.name}`, "owner");
    for (const [name] of Object.entries(command.options).filter(([, it]) => it.suggest)) {
      for (const role of EVERYONE) {
        const fragment = name !== "fragment" && command.options.fragment ? " fragment:notes" : "";
        const choices = await people[role].autocomplete(
          channelOf(role),
          `/${command.name}${fragment} ${name}:`,
        );
        offers += choices.length;
        if (!allowed.includes(role))
          expect({ name, role, choices }).toEqual({ name, role, choices: [] });
        if (role === "stranger") expect(JSON.stringify(choices)).not.toMatch(SECRETS);
        if (role === "player") expect(JSON.stringify(choices)).not.toContain("hemlock");
      }
    }
  }
  expect(offers).toBeGreaterThan(100);
});

const INPUTS = {
  button: (custom_id) => [
    InteractionType.MessageComponent,
    { component_type: ComponentType.Button, custom_id },
  ],
  select: (custom_id) => [
    InteractionType.MessageComponent,
    { component_type: ComponentType.StringSelect, custom_id, values: ["x"] },
  ],
  form: (custom_id) => [InteractionType.ModalSubmit, { custom_id, components: [] }],
};

test.each(Object.keys(INPUTS))("every action, sent as a %s with a made-up id", async (kind) => {
  const controls = kind === "button" ? "players" : "owner";
  const house = await openHouse(controls);
  const { anchors, sceneId, channelOf, people } = house;
  // Ending the scene or erasing would change what the rest answer.
  const last = ["scene-end", "scene-delete", "privacy-erase-confirmed", "server-erase"];
  const actions = all("actions").toSorted((a, b) => last.indexOf(a.name) - last.indexOf(b.name));

  for (const { name } of actions) {
    // A scene can be deleted only once, so those who may not do it try first.
    const deleter = kind === "button" ? "manager" : "owner";
    const who =
      name === "scene-delete"
        ? ["gm", "co-owner", "player", "watcher", "stranger", deleter]
        : EVERYONE;
    const send = async (person, role) => {
      const [type, data] = INPUTS[kind](`${name}:${sceneId}:1:x:0`);
      const source = anchors.get(people[role]);
      source.revise({ content: "A message that a button was on.", embeds: [], components: [] });
      return interact({ person, channel: channelOf(role), type, data, source, label: name });
    };
    await check(house, name, allowedFor(name, controls), send, who);
  }
});
