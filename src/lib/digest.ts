import { hash } from "node:crypto";

export const sha256 = (data: string | Uint8Array, encoding: "hex" | "base64url"): string =>
  hash("sha256", data, encoding);

/** A short hash that changes when the value does. Not for secrets. */
export const digest = (value: unknown): string =>
  sha256(JSON.stringify(value), "base64url").slice(0, 16);
