import { readFileSync } from "node:fs";

const loaded = new Map();

/** Resolves to a function that says what Discord's OpenAPI file objects to in a request. */
export function loadOpenApi(file) {
  if (!loaded.has(file)) loaded.set(file, load(file));
  return loaded.get(file);
}

async function load(file) {
  const { Ajv2020 } = await import("ajv/dist/2020.js");
  const spec = JSON.parse(readFileSync(file, "utf8"));
  const ajv = new Ajv2020({
    strict: false,
    validateSchema: false,
    validateFormats: false,
    inlineRefs: false,
    code: { optimize: false },
  }).addSchema(spec, "discord");
  // A literal segment such as @original wins over a parameter.
  const templates = Object.keys(spec.paths)
    .sort((a, b) => a.split("{").length - b.split("{").length)
    .map((name) => ({ name, pattern: new RegExp(`^${name.replace(/\{\w+\}/g, "[^/]+")}$`) }));

  return ({ method, path, body }) => {
    const verb = method.toLowerCase();
    const name = templates.find((it) => it.pattern.test(path) && spec.paths[it.name][verb])?.name;
    if (!name) return "the OpenAPI file has no such route";
    if (body === undefined || !spec.paths[name][verb].requestBody) return undefined;
    const pointer = ["paths", name, verb, "requestBody", "content", "application/json", "schema"]
      .map((key) => encodeURIComponent(key.replaceAll("/", "~1")))
      .join("/");
    // Ajv compiles a schema when it is first asked for, and keeps it.
    const validate = ajv.getSchema(`discord#/${pointer}`);
    return validate(asSpecified(body)) ? undefined : ajv.errorsText(validate.errors.slice(0, 8));
  };
}

/** The file types these permissions as an integer, while the docs and clients use a string. */
function asSpecified(body) {
  return JSON.parse(JSON.stringify(body), (key, value) =>
    key === "default_member_permissions" && typeof value === "string" ? Number(value) : value,
  );
}
