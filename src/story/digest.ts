import { createHash } from "node:crypto";

/** A short mark that changes when the value does. Not for secrets. */
export const digest = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("base64url").slice(0, 16);
