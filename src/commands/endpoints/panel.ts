import { button, buttons } from "../../bot/components.ts";
import { SECRET_FIELD_PREFIX } from "../../bot/interactions/forms.ts";
import { literal } from "../../bot/markdown.ts";
import { Refusal } from "../../lib/refusal.ts";
import type { EndpointField } from "../../models/roles/form.ts";
import { ROLES } from "../../models/roles/index.ts";
import { NEEDS_SECRET_KEY } from "../../servers/endpoints/own-endpoints.ts";
import {
  MODEL_ROLES,
  type ModelRole,
  type OwnEndpoint,
  ownEndpointSchema,
  SECRET_NAMES,
  type Secrets,
  secretsSchema,
} from "../../story/endpoints.ts";
import { SETUP_SCENE, type Server } from "../../story/server.ts";
import type { Call } from "../kit/call.ts";
import { confirm } from "../kit/confirm.ts";
import { action, command } from "../kit/declare.ts";
import { choice } from "../kit/options.ts";
import { screen } from "../kit/screen.ts";

function roleIn(args: readonly string[]): ModelRole {
  const role = MODEL_ROLES.find((it) => it === args[0]);
  if (!role) throw new Refusal("That panel is out of date. Run `/server endpoint` again.");
  return role;
}

/** Says which model serves a role for which the server has none of its own. */
function describeFallback({ modelProvider, server }: Call, role: ModelRole): string {
  const source = modelProvider.sourceOf(server, role, SETUP_SCENE);
  const { standIn, needsHostsWriter } = ROLES[role];
  if (standIn && source?.standsIn) return standIn.toManager(server);
  if (source?.own) return `This server's own ${ROLES[source.role].title} stands in.`;
  if (!modelProvider.limits.allowedServers.has(server))
    return "This server may not use the host's.";
  if (needsHostsWriter && server.endpoints?.writer)
    return "Since this server has its own Writer, nothing is sent to the host's.";
  return source ? "It uses the host's." : "The host has none either.";
}

const LOCKED = "cannot be decrypted, since the host's SECRET_KEY has changed. Enter it again.";

async function describeOwn({ modelProvider, serverId }: Call, role: ModelRole, own: OwnEndpoint) {
  const { locked, ...open } = await modelProvider.endpoints.secretsOf(serverId, role, own);
  const secrets = SECRET_NAMES.filter((name) => open[name] || locked.includes(name));
  const lines = ROLES[role].form.map(({ key, label, fill, show = fill }) => {
    if (show) return `${label}: ${show(own)}`;
    if (locked.some((name) => name === key)) return `${label}: ${LOCKED}`;
    return `${label}: ${secrets.some((name) => name === key) ? "stored" : "none"}`;
  });
  return { text: literal(lines.join("\n")), secrets };
}

/** The URL counts as a secret until it has been checked, since people paste keys into URLs. */
const inputKey = ({ key, fill }: EndpointField) =>
  key === "url" || !fill ? SECRET_FIELD_PREFIX + key : key;

const panel = screen({
  name: "endpoint",
  access: "manager",
  async layout(call, args) {
    const role = roleIn(args);
    const { canKeepSecrets } = call.modelProvider.endpoints;
    const own = call.server.endpoints?.[role];
    const shown = own && (await describeOwn(call, role, own));
    return {
      title: `This server's own ${ROLES[role].title}`,
      blocks: [
        shown?.text ?? `It has none. ${describeFallback(call, role)}`,
        canKeepSecrets
          ? "Whoever runs an endpoint can read the stories that are sent to it."
          : NEEDS_SECRET_KEY,
      ],
      rows: buttons(
        canKeepSecrets && button(own ? "Edit" : "Set up", edit.id(role), "primary"),
        ...(shown?.secrets ?? []).map((name) => button(`Remove ${name}`, remove.id(role, name))),
        own && button("Clear", remove.id(role, "endpoint"), "danger"),
      ),
    };
  },
});

const edit = action({
  name: "endpoint-edit",
  access: "manager",
  run({ server, answer }, { args }) {
    const role = roleIn(args);
    const fields = ROLES[role].form.map((field) => {
      const { label, hint, required, max = 500, fill } = field;
      const value = fill?.(server.endpoints?.[role] ?? {});
      return { key: inputKey(field), kind: "line" as const, label, hint, required, max, value };
    });
    return answer.ask({ id: save.id(role), title: `Your own ${ROLES[role].title}`, fields });
  },
});

const save = action({
  name: "endpoint-save",
  access: "manager",
  async run(call, { args, texts }) {
    const role = roleIn(args);
    let server: Server;
    try {
      const typed = Object.fromEntries(
        ROLES[role].form.map((it) => [it.key, it.read(texts[inputKey(it)]?.trim() ?? "")]),
      );
      const [own, secrets] = [ownEndpointSchema.parse(typed), secretsSchema.parse(typed)];
      server = await call.modelProvider.endpoints.set(call.serverId, role, own, secrets);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw new Refusal(`${error.message} Type the URL and any key or proxy again: none is kept.`);
    }
    await panel.open({ ...call, server }, [role], "Saved.");
  },
});

const partIn = ([, part]: readonly string[]): keyof Secrets | "endpoint" =>
  SECRET_NAMES.find((it) => it === part) ?? "endpoint";

const remove = action({
  name: "endpoint-remove",
  access: "manager",
  run(call, { args }) {
    const [role, part] = [roleIn(args), partIn(args)];
    const question = `Remove the ${part} of this server's own ${ROLES[role].title}? It cannot be brought back.`;
    return confirm(call, question, "Remove", removeNow.id(role, part));
  },
});

const removeNow = action({
  name: "endpoint-remove-now",
  access: "manager",
  async run(call, { args }) {
    const { endpoints } = call.modelProvider;
    const [role, part] = [roleIn(args), partIn(args)];
    const server = await (part === "endpoint"
      ? endpoints.clear(call.serverId, role)
      : endpoints.removeSecret(call.serverId, role, part));
    await panel.open({ ...call, server }, [role], "Removed.");
  },
});

const titles = MODEL_ROLES.map((role) => ROLES[role].title);

export const endpointCommand = command({
  name: "server endpoint",
  description: `Give this server a ${titles.slice(0, -1).join(", ")} or ${titles.at(-1)} of its own`,
  access: "manager",
  options: { role: choice("Which model", MODEL_ROLES) },
  run: (call, { role }) => panel.open(call, [role]),
});

export const endpointActions = [panel, edit, save, remove, removeNow];
