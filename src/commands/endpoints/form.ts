import { type FormField, SECRET_FIELD_PREFIX } from "../../bot/interactions/forms.ts";
import { Refusal } from "../../lib/refusal.ts";
import {
  MODEL_NAME_LIMIT,
  type ModelRole,
  type OwnEndpoint,
  readSamplers,
  SAMPLERS_EXAMPLE,
  type Secrets,
  samplersText,
} from "../../story/endpoints.ts";

// The URL counts as a secret until it has been checked, since people paste keys into URLs.
const URL_FIELD = `${SECRET_FIELD_PREFIX}url`;
const KEY_FIELD = `${SECRET_FIELD_PREFIX}key`;
const PROXY_FIELD = `${SECRET_FIELD_PREFIX}proxy`;

const CONTEXT = { least: 2048, usual: 8192, most: 1_048_576 };

export function fieldsFor(role: ModelRole, own: OwnEndpoint | undefined): FormField[] {
  const line = (
    key: string,
    label: string,
    hint: string,
    rest: Partial<FormField> = {},
  ): FormField => ({
    key,
    label,
    hint,
    kind: "line",
    max: 500,
    ...rest,
  });
  const common = [
    line(URL_FIELD, "URL", "Such as https://openrouter.ai/api/v1", {
      value: own?.url,
      required: true,
    }),
    line("name", "Model", "As that endpoint names it", {
      value: own?.name,
      required: true,
      max: MODEL_NAME_LIMIT,
    }),
    line(KEY_FIELD, "Key", "Blank keeps the stored key, unless the URL now leads elsewhere", {
      max: 2000,
    }),
  ];
  if (role === "judge") {
    return [
      ...common,
      line("kind", "Kind", "systemone for a classifier, or chat", {
        value: own?.kind ?? "systemone",
      }),
      line(PROXY_FIELD, "Proxy", "Such as http://user:password@host:3128. Blank keeps it as it is"),
    ];
  }
  return [
    ...common,
    line("context", "Context", "The tokens that a prompt and its reply may fill. 32k is 32768", {
      value: String(own?.context ?? CONTEXT.usual),
    }),
    line("samplers", "Samplers", `Such as ${SAMPLERS_EXAMPLE}`, {
      value: samplersText(own?.samplers),
      // Holds every sampler at once, since saved ones are written out longer than they were typed.
      max: 2000,
    }),
  ];
}

// No refusal here quotes what was typed: it may be a key in the wrong box.

function webAddress(field: string, typed: string): URL {
  const url = URL.parse(typed);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new Refusal(`${field}: give an address that starts with http:// or https://.`);
}

function readUrl(typed: string): string {
  const url = webAddress("URL", typed);
  const extras = [...url.searchParams.keys()].filter((name) => name !== "api-version");
  if (url.username || url.password || url.hash || extras.length > 0) {
    throw new Refusal(
      "URL: it is shown to managers, so it may hold no login and no parameter but `api-version`. A key goes under Key.",
    );
  }
  return url.href;
}

function readKey(typed: string): string {
  const key = typed.replace(/^Bearer\s+/i, "");
  if (/[^!-~]/.test(key)) {
    throw new Refusal("Key: it has a space or a stray character in it. Copy it again.");
  }
  return key;
}

function readContext(typed: string): number {
  if (!typed) return CONTEXT.usual;
  const [, digits, k] = /^(\d+)(k?)$/i.exec(typed.replace(/[\s,_]/g, "")) ?? [];
  const tokens = Number(digits) * (k ? 1024 : 1);
  if (tokens >= CONTEXT.least && tokens <= CONTEXT.most) return tokens;
  throw new Refusal(`Context: give a number of tokens from ${CONTEXT.least} to ${CONTEXT.most}.`);
}

function readKind(typed: string): OwnEndpoint["kind"] {
  const kind = typed.toLowerCase() || "systemone";
  if (kind === "systemone" || kind === "chat") return kind;
  throw new Refusal("Kind: it is `systemone` for a classifier, or `chat`.");
}

export function readEndpoint(
  role: ModelRole,
  texts: Readonly<Record<string, string>>,
): [OwnEndpoint, Secrets] {
  const typed = (key: string) => texts[key]?.trim() ?? "";
  const url = readUrl(typed(URL_FIELD));
  const name = typed("name");
  if (!name) throw new Refusal("Model: give its name, as the endpoint has it.");
  const key = readKey(typed(KEY_FIELD));
  if (role === "judge") {
    const proxy = typed(PROXY_FIELD) && webAddress("Proxy", typed(PROXY_FIELD)).href;
    return [
      { url, name, kind: readKind(typed("kind")) },
      { key, proxy },
    ];
  }
  const context = readContext(typed("context"));
  return [{ url, name, context, samplers: readSamplers(typed("samplers")) }, { key }];
}
