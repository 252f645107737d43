import type { CheckResult } from "../checks/result.ts";
import { readVariable } from "../variables/index.ts";
import { validatorFor } from "./answers.ts";
import type { Dialogue } from "./dialogue.ts";

/** `source` is where to get a key, for a service that always needs one. */
export async function askKey(
  dialogue: Dialogue,
  kept: string | undefined,
  source?: string,
): Promise<string | undefined> {
  const needed = source !== undefined && !kept;
  const aside = kept ? "Enter keeps the last one" : needed ? `from ${source}` : "Enter for none";
  const MODEL_API_KEY = await dialogue.askSecret({
    message: `Its API key (${aside})`,
    validate: validatorFor("MODEL_API_KEY", needed ? "refused" : "allowed"),
  });
  return readVariable({ MODEL_API_KEY }, "MODEL_API_KEY") ?? kept;
}

/** Resolves to whether the host keeps the model that `check` tries. */
export async function keptAfterTest(
  dialogue: Dialogue,
  check: () => Promise<CheckResult>,
): Promise<boolean> {
  for (;;) {
    const { level, sentence } = await dialogue.wait("Sending a test message", check);
    dialogue.say(level === "ok" ? "success" : "warn", sentence);
    if (level === "ok") return true;
    const next = await dialogue.choose("What now?", [
      { value: "change", label: "Change the address, key or model" },
      { value: "retry", label: "Try again" },
      { value: "keep", label: "Keep it anyway", hint: "for a server that you will start later" },
    ]);
    if (next !== "retry") return next === "keep";
  }
}
