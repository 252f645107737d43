import { z } from "zod";

/** A token or key, without the `prefix` that people paste along with it. */
export const credentialVariable = (prefix: RegExp) =>
  z
    .string()
    .overwrite((text) => text.replace(prefix, ""))
    .regex(/^[!-~]+$/, "has a space or a stray character in it: copy it again.");

export const urlVariable = (example: string) =>
  z.url({
    protocol: /^https?$/,
    abort: true,
    error: `must be an http:// or https:// address, such as ${example}.`,
  });

/** An API's base URL. It may be shown, so it holds no login. */
export const baseUrlVariable = (example: string) =>
  urlVariable(example)
    .refine((text) => {
      const { username, password } = new URL(text);
      return username === "" && password === "";
    }, "must not hold a user name or password.")
    .overwrite((text) => text.replace(/\/+$/, ""));
