import { Refusal } from "../../lib/refusal.ts";
import { MODEL_NAME_LIMIT, type OwnEndpoint, type Secrets } from "../../story/endpoints.ts";

/** One line of the form and the panel for a server's own endpoint. */
export interface EndpointField {
  key: keyof OwnEndpoint | keyof Secrets;
  label: string;
  hint: string;
  required?: boolean;
  max?: number;
  /** What the form opens with. Absent for a secret, which is never shown. */
  fill?(own: Partial<OwnEndpoint>): string | undefined;
  /** What the panel shows, if that is not what `fill` gives. */
  show?(own: OwnEndpoint): string;
  /** The value to store. A refusal must not quote the text, which may be a key in the wrong box. */
  read(typed: string): unknown;
}

export function readWebAddress(label: string, typed: string): URL {
  const url = URL.parse(typed);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new Refusal(`${label}: give an address that starts with http:// or https://.`);
}

export const ENDPOINT_FIELDS: EndpointField[] = [
  {
    key: "url",
    label: "URL",
    hint: "Such as https://openrouter.ai/api/v1",
    required: true,
    fill: ({ url }) => url,
    read(typed) {
      const url = readWebAddress("URL", typed);
      const extras = [...url.searchParams.keys()].filter((name) => name !== "api-version");
      if (!url.username && !url.password && !url.hash && extras.length === 0) return url.href;
      throw new Refusal(
        "URL: it is shown to managers, so it may hold no login and no parameter but `api-version`. A key goes under Key.",
      );
    },
  },
  {
    key: "name",
    label: "Model",
    hint: "As that endpoint names it",
    required: true,
    max: MODEL_NAME_LIMIT,
    fill: ({ name }) => name,
    read(typed) {
      if (typed) return typed;
      throw new Refusal("Model: give its name, as the endpoint has it.");
    },
  },
  {
    key: "key",
    label: "Key",
    hint: "Blank keeps the stored key, unless the URL now leads elsewhere",
    max: 2000,
    read(typed) {
      const key = typed.replace(/^Bearer\s+/i, "");
      if (!/[^!-~]/.test(key)) return key;
      throw new Refusal("Key: it has a space or a stray character in it. Copy it again.");
    },
  },
];
