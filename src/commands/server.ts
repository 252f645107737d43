import { block, literal } from "../bot/markdown.ts";
import { formatNumber } from "../lib/text.ts";
import { changeServer } from "../servers/library/servers.ts";
import { JUDGE_CHOICES, SETUP_SCENE, type Server } from "../story/server.ts";
import { testJudge } from "./endpoints/test-judge.ts";
import { chatStandsIn, noJudge } from "./judge-advice.ts";
import type { Call } from "./kit/call.ts";
import { command, type Feature } from "./kit/declare.ts";
import { given } from "./kit/given.ts";
import { choice, flag, integer, optional, role } from "./kit/options.ts";
import { screen } from "./kit/screen.ts";

const SWITCHES = {
  agent: "A model works behind the scenes. Off, each reply is a single call",
  direction: "The Director chooses speakers and guides each reply. Needs the Agent",
  individual: "Each fragment gets a call of its own: slower, but easier on small models",
  auditor: "Stale phrases and repetition are found and reworded. Needs the Agent",
  "length-guard": "Replies over the word limit are shortened. Needs the Agent",
  fixation: "A detail that narration keeps returning to is taken out. Needs the Agent",
  feedback: "Feedback fragments leave notes behind a button. Needs the Agent",
  images: "Images that players attach go to the Writer, whose model must accept them",
};

const WORD_LIMIT = "The most words that the Length Guard lets through";

const JUDGE = "Where the chat model stands in if there is no other Judge. set-ups needs the Agent";

const serverScreen = screen({
  name: "server",
  access: "manager",
  async layout({ server, modelProvider }) {
    const models = await modelProvider.modelsFor(server.id, [], SETUP_SCENE);
    const values = { ...server.settings, "length-guard": server.settings.lengthGuard };
    const switches = Object.entries(SWITCHES).map(([name, meaning]) => {
      const on = values[name as keyof typeof SWITCHES];
      return `\`${name}: ${on ? "on" : "off"}\` ${meaning}.`;
    });
    const gm = server.gmRoleId
      ? `<@&${server.gmRoleId}> may start scenes and write characters.`
      : "None. Choose one with `/server gm-role`.";
    const context = `Context: ${formatNumber(models.context)} tokens`;
    return {
      title: "Troupe on this server",
      blocks: [
        block(
          "Settings",
          [
            ...switches,
            `\`word-limit: ${values.wordLimit}\` ${WORD_LIMIT}.`,
            `\`judge: ${values.judge}\` ${JUDGE}.`,
          ].join("\n"),
        ),
        block("GM role", gm),
        block(
          "Models",
          literal(
            `Writer: ${models.writer.name}\nAgent: ${models.agent.name}\nJudge: ${models.judge?.name ?? "none"}\n${context}`,
          ),
        ),
        modelProvider.judgeSource(server, SETUP_SCENE) === "chat"
          ? `-# ${chatStandsIn(server)}`
          : "",
        modelProvider.judgeSource(server)
          ? ""
          : `-# ${noJudge({ modelProvider, server }, "decisions are skipped")}`,
      ],
    };
  },
});

async function change(call: Call, note: string, edit: (server: Server) => Server) {
  const server = await changeServer(call.store, call.serverId, edit);
  await serverScreen.open({ ...call, server }, [], note);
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
    auditor: optional(flag(SWITCHES.auditor)),
    "length-guard": optional(flag(SWITCHES["length-guard"])),
    "word-limit": optional(integer(WORD_LIMIT, 10, 2000)),
    fixation: optional(flag(SWITCHES.fixation)),
    feedback: optional(flag(SWITCHES.feedback)),
    images: optional(flag(SWITCHES.images)),
    judge: optional(choice(JUDGE, JUDGE_CHOICES)),
  },
  run(call, { "length-guard": lengthGuard, "word-limit": wordLimit, ...rest }) {
    const wanted = given({ ...rest, lengthGuard, wordLimit });
    if (Object.keys(wanted).length === 0) {
      return serverScreen.open(
        call,
        [],
        "Nothing was changed. Name a setting, as in `/server set auditor:true`.",
      );
    }
    return change(call, "Saved.", (server) => ({
      ...server,
      settings: { ...server.settings, ...wanted },
    }));
  },
});

const test = command({
  name: "server test",
  description: "Check the Judge with a made-up situation. No story text is sent",
  access: "manager",
  uses: ["clock", "closing"],
  run: testJudge,
});

const gmRole = command({
  name: "server gm-role",
  description: "Choose the role whose members may start scenes and write characters",
  access: "manager",
  options: { role: optional(role("The GM role. Leave out to have none")) },
  run: (call, options) =>
    change(call, options.role ? "Saved." : "This server now has no GM role.", (server) => ({
      ...server,
      gmRoleId: options.role?.id ?? null,
    })),
});

export const serverFeature: Feature = {
  groups: { server: "Set Troupe up for this server" },
  commands: [show, set, test, gmRole],
  actions: [serverScreen],
};
