import { block, literal } from "../bot/markdown.ts";
import { checkJudge } from "../models/judge-check.ts";
import { changeServer } from "../scenes/servers.ts";
import type { Server } from "../story/server.ts";
import { HOW_TO_GET_A_JUDGE } from "./fragment/advice.ts";
import type { Call } from "./kit/call.ts";
import { command, type Feature } from "./kit/declare.ts";
import { given } from "./kit/given.ts";
import { flag, optional, role } from "./kit/options.ts";
import { screen } from "./kit/screen.ts";

const SWITCHES = {
  agent: "A model works behind the scenes. Off, each reply is a single call",
  direction: "The Director chooses speakers and guides each reply. Needs the Agent",
  individual: "Each fragment gets a call of its own: slower, but easier on small models",
};

const serverScreen = screen({
  name: "server",
  access: "manager",
  async layout({ server, house: { models } }) {
    const switches = Object.entries(SWITCHES).map(([name, meaning]) => {
      const on = server.settings[name as keyof typeof SWITCHES];
      return `\`${name}: ${on ? "on" : "off"}\` ${meaning}.`;
    });
    const gm = server.gmRoleId
      ? `<@&${server.gmRoleId}> may start scenes and write characters.`
      : "None. Choose one with `/server gm-role`.";
    const context = `Context: ${models.context.toLocaleString("en")} tokens`;
    return {
      title: "Troupe on this server",
      blocks: [
        block("Settings", switches.join("\n")),
        block("GM role", gm),
        block(
          "Models",
          literal(
            `Writer: ${models.writer.name}\nAgent: ${models.agent.name}\nJudge: ${models.judge?.name ?? "none"}\n${context}`,
          ),
        ),
      ],
    };
  },
});

async function change(call: Call, edit: (server: Server) => Server): Promise<void> {
  const server = await changeServer(call.store, call.serverId, edit);
  await serverScreen.open({ ...call, server }, [], "Saved.");
}

const show = command({
  name: "server show",
  description: "See this server's settings",
  access: "manager",
  run: (call) => serverScreen.open(call),
});

const set = command({
  name: "server set",
  description: "Switch parts of the pipeline on or off",
  access: "manager",
  options: {
    agent: optional(flag(SWITCHES.agent)),
    direction: optional(flag(SWITCHES.direction)),
    individual: optional(flag(SWITCHES.individual)),
  },
  run: (call, options) =>
    change(call, (server) => ({ ...server, settings: { ...server.settings, ...given(options) } })),
});

const test = command({
  name: "server test",
  description: "Check the Judge with a made-up situation. No story text is sent",
  access: "manager",
  async run({ house: { models, clock, closing }, answer }) {
    if (!models.judge) return answer.tell(`There is no Judge to test. ${HOW_TO_GET_A_JUDGE}`);
    const { sentence } = await checkJudge(models.judge, { clock, signal: closing });
    await answer.tell(literal(sentence));
  },
});

const gmRole = command({
  name: "server gm-role",
  description: "Choose the role whose members may start scenes and write characters",
  access: "manager",
  options: { role: optional(role("The GM role. Leave out to have none")) },
  run: (call, options) =>
    change(call, (server) => ({ ...server, gmRoleId: options.role?.id ?? null })),
});

export const serverFeature: Feature = {
  groups: { server: "Set Troupe up for this server" },
  commands: [show, set, test, gmRole],
  actions: [serverScreen],
};
