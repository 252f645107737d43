import { button, buttons } from "../../bot/components.ts";
import { literal } from "../../bot/markdown.ts";
import { Refusal } from "../../lib/refusal.ts";
import { formatNumber } from "../../lib/text.ts";
import { NEEDS_SECRET_KEY } from "../../servers/endpoints/own.ts";
import {
  MODEL_ROLES,
  type ModelRole,
  type OwnEndpoint,
  ROLE_NAMES,
  samplersText,
} from "../../story/endpoints.ts";
import { SETUP_SCENE, type Server } from "../../story/server.ts";
import { chatStandsIn } from "../judge-advice.ts";
import type { Call } from "../kit/call.ts";
import { confirm } from "../kit/confirm.ts";
import { type Action, action, command } from "../kit/declare.ts";
import { choice } from "../kit/options.ts";
import { type Screen, screen } from "../kit/screen.ts";
import { fieldsFor, readEndpoint } from "./form.ts";

function roleIn(args: readonly string[]): ModelRole {
  const role = MODEL_ROLES.find((it) => it === args[0]);
  if (!role) throw new Refusal("That panel is out of date. Run `/server endpoint` again.");
  return role;
}

function standIn({ modelProvider, server }: Call, role: ModelRole): string {
  if (role === "agent" && server.endpoints?.writer) return "This server's own Writer stands in.";
  const judge = modelProvider.judgeSource(server, SETUP_SCENE);
  if (role === "judge" && judge === "chat") return chatStandsIn(server);
  if (!modelProvider.limits.allows(server.id)) return "This server may not use the host's.";
  if (role === "judge" && !judge) return "The host has none either.";
  return "It uses the host's.";
}

async function describe({ modelProvider, serverId }: Call, role: ModelRole, own: OwnEndpoint) {
  const { locked, ...secrets } = await modelProvider.endpoints.secretsOf(serverId, role, own);
  const has = (name: "key" | "proxy") => Boolean(secrets[name]) || locked.includes(name);
  const state = (name: "key" | "proxy") => {
    if (!locked.includes(name)) return has(name) ? "stored" : "none";
    return "cannot be decrypted, since the host's SECRET_KEY has changed. Enter it again.";
  };
  const rest =
    role === "judge"
      ? [`Kind: ${own.kind}`, `Proxy: ${state("proxy")}`]
      : [
          `Context: ${own.context && formatNumber(own.context)} tokens`,
          `Samplers: ${samplersText(own.samplers) || "the endpoint's own"}`,
        ];
  const lines = [`URL: ${own.url}`, `Model: ${own.name}`, `Key: ${state("key")}`, ...rest];
  return { text: literal(lines.join("\n")), has };
}

const panel: Screen = screen({
  name: "endpoint",
  access: "manager",
  async layout(call, args) {
    const role = roleIn(args);
    const { canKeepSecrets } = call.modelProvider.endpoints;
    const own = call.server.endpoints?.[role];
    const shown = own && (await describe(call, role, own));
    return {
      title: `This server's own ${ROLE_NAMES[role]}`,
      blocks: [
        shown?.text ?? `It has none. ${standIn(call, role)}`,
        canKeepSecrets
          ? "Whoever runs an endpoint can read the stories that are sent to it."
          : NEEDS_SECRET_KEY,
      ],
      rows: buttons(
        canKeepSecrets && button(own ? "Edit" : "Set up", edit.id(role), { style: "primary" }),
        shown?.has("key") && button("Remove key", remove.id(role, "key")),
        shown?.has("proxy") && button("Remove proxy", remove.id(role, "proxy")),
        own && button("Clear", remove.id(role, "endpoint"), { style: "danger" }),
      ),
    };
  },
});

async function showChanged(call: Call, role: ModelRole, server: Server, note: string) {
  await panel.open({ ...call, server }, [role], note);
}

const edit: Action = action({
  name: "endpoint-edit",
  access: "manager",
  run({ server, answer }, { args }) {
    const role = roleIn(args);
    const fields = fieldsFor(role, server.endpoints?.[role]);
    return answer.ask({ id: save.id(role), title: `Your own ${ROLE_NAMES[role]}`, fields });
  },
});

const save: Action = action({
  name: "endpoint-save",
  access: "manager",
  async run(call, { args, texts }) {
    const role = roleIn(args);
    let server: Server;
    try {
      server = await call.modelProvider.endpoints.set(
        call.serverId,
        role,
        ...readEndpoint(role, texts),
      );
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw new Refusal(`${error.message} Type the URL and any key or proxy again: none is kept.`);
    }
    await showChanged(call, role, server, "Saved.");
  },
});

const partIn = ([, part]: readonly string[]): "key" | "proxy" | "endpoint" =>
  part === "key" || part === "proxy" ? part : "endpoint";

const remove: Action = action({
  name: "endpoint-remove",
  access: "manager",
  run(call, { args }) {
    const [role, part] = [roleIn(args), partIn(args)];
    const question = `Remove the ${part} of this server's own ${ROLE_NAMES[role]}? It cannot be brought back.`;
    return confirm(call, question, "Remove", removeNow.id(role, part));
  },
});

const removeNow: Action = action({
  name: "endpoint-remove-now",
  access: "manager",
  async run(call, { args }) {
    const { endpoints } = call.modelProvider;
    const [role, part] = [roleIn(args), partIn(args)];
    const server = await (part === "endpoint"
      ? endpoints.clear(call.serverId, role)
      : endpoints.removeSecret(call.serverId, role, part));
    await showChanged(call, role, server, "Removed.");
  },
});

export const endpointCommand = command({
  name: "server endpoint",
  description: "Give this server a Writer, Agent or Judge of its own",
  access: "manager",
  options: { role: choice("Which model", MODEL_ROLES) },
  run: (call, { role }) => panel.open(call, [role]),
});

export const endpointActions = [panel, edit, save, remove, removeNow];
