const ERRORS = {
  0: [404, "404: Not Found"],
  10002: [404, "Unknown Application"],
  10003: [404, "Unknown Channel"],
  10004: [404, "Unknown Guild"],
  10007: [404, "Unknown Member"],
  10008: [404, "Unknown Message"],
  10014: [404, "Unknown Emoji"],
  10015: [404, "Unknown Webhook"],
  10062: [404, "Unknown interaction"],
  20009: [400, "Explicit content cannot be sent to the desired recipient(s)"],
  30003: [400, "Maximum number of pins reached for the channel (250)"],
  30007: [400, "Maximum number of webhooks reached (15)"],
  30008: [400, "Maximum number of emojis reached (2000)"],
  40005: [413, "Request entity too large"],
  40060: [400, "Interaction has already been acknowledged."],
  40067: [400, "A tag is required to create a forum post in this channel"],
  50001: [403, "Missing Access"],
  50005: [403, "Cannot edit a message authored by another user"],
  50006: [400, "Cannot send an empty message"],
  50008: [400, "Cannot send messages in a non-text channel"],
  50013: [403, "Missing Permissions"],
  50021: [400, "Cannot execute action on a system message"],
  50024: [400, "Cannot execute action on this channel type"],
  50027: [401, "Invalid Webhook Token"],
  50035: [400, "Invalid Form Body"],
  50083: [400, "Thread is archived"],
  50109: [400, "The request body contains invalid JSON."],
  60003: [403, "Two factor is required for this operation"],
  50240: [400, "You cannot remove this app's Entry Point command in a bulk update operation."],
  160005: [403, "Thread is locked"],
  220001: [400, "Webhooks posted to forum channels must have a thread_name or thread_id"],
  220003: [400, "Webhooks can only create threads in forum channels"],
};

/** An error answer. With a `blame`, the bot should have known better, and it is a violation. */
export class ApiError extends Error {
  constructor(code, { blame, errors, status, message } = {}) {
    super(message ?? ERRORS[code]?.[1] ?? "Error");
    this.code = code;
    this.status = status ?? ERRORS[code][0];
    this.blame = blame;
    this.errors = errors;
  }

  get body() {
    return { code: this.code, message: this.message, errors: this.errors };
  }
}

export const violation = (code, blame) => new ApiError(code, { blame });

export const unforeseeable = (code) => new ApiError(code);

/** A 50035, with each `{ path, message }` nested under its field as Discord nests it. */
export function invalidBody(issues, { foreseeable = true } = {}) {
  const errors = {};
  for (const { path, message } of issues) {
    let field = errors;
    for (const key of path) field = field[key] ??= {};
    field._errors = [...(field._errors ?? []), { code: "BASE_TYPE_INVALID", message }];
  }
  const blame = issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; ");
  return new ApiError(50035, { errors, blame: foreseeable ? blame : undefined });
}

export const invalidField = (path, message, options) =>
  invalidBody([{ path: path.split("."), message }], options);

/**
 * Keeps the violations. Each has Discord's error code, or a name where Discord has none:
 * "mentions", "avatar", "unfilled", "route", "rate-limit", "expired-url", "openapi", "simulator".
 */
export class Referee {
  violations = [];
  #expected = [];

  expect(code) {
    this.#expected.push(code);
  }

  /** Notes a refusal. It is a violation if it has a blame and no test declared it. */
  record(code, blame) {
    const index = this.#expected.indexOf(code);
    if (index !== -1) this.#expected.splice(index, 1);
    else if (blame) this.violations.push(`[${code}] ${blame}`);
  }

  verdict() {
    const missed = this.#expected.map((code) => `[${code}] was expected, but never happened`);
    const problems = [...this.violations, ...missed];
    if (problems.length > 0) {
      throw new Error(["Discord's rules were broken:", ...problems].join("\n- "));
    }
  }
}
