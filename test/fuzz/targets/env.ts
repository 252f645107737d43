import { readFileSync } from "node:fs";
import { decodeText } from "../../../src/formats/text.ts";
import { parseEnv, updateEnv } from "../../../src/host/env-file.ts";

const TYPED = `export MODEL_NAME="a b" # mine\r\nMODEL_URL: http://127.0.0.1:1/v1\nNOTE='two\nlines'\n`;

export default {
  seeds: () => [
    readFileSync(new URL("../../../.env.example", import.meta.url)),
    Buffer.from(TYPED),
  ],
  read(bytes) {
    const text = decodeText(bytes);
    parseEnv(text);
    updateEnv(text, { MODEL_NAME: "other" });
  },
};
