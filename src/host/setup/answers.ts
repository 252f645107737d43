import type { Clock } from "../../lib/clock.ts";
import type { ModelCheck } from "../../models/check.ts";
import {
  cleanValue,
  type Environment,
  readVariable,
  type Variable,
  type VariableValues,
  variables,
} from "../variables/index.ts";
import type { Dialogue } from "./dialogue.ts";

/** What each part of setup works with. `env` holds the variables as they were before it. */
export type SetupPorts = { env: Environment; dialogue: Dialogue; clock: Clock };

/** Validates an answer by its variable's schema, so that setup saves nothing that start refuses. */
export function validatorFor(name: Variable, blank: "allowed" | "refused" = "refused") {
  return (answer: string): string | undefined => {
    const value = cleanValue(answer);
    if (value === undefined) return blank === "allowed" ? undefined : "This one is needed.";
    const issue = variables[name].safeParse(value).error?.issues[0];
    return issue && `That ${issue.message}`;
  };
}

/** A variable's current value, if it is set and valid. */
export function validValue<Name extends Variable>(env: Environment, name: Name) {
  const value = cleanValue(env[name]);
  return value === undefined ? undefined : variables[name].safeParse(value).data;
}

/** Asks until the answer is valid for the variable, and not blank. */
export async function askVariable<Name extends Variable>(
  dialogue: Dialogue,
  name: Name,
  message: string,
  initialValue?: string,
): Promise<NonNullable<VariableValues[Name]>> {
  const answer = await dialogue.ask({ message, initialValue, validate: validatorFor(name) });
  return readVariable(name, answer) as NonNullable<VariableValues[Name]>;
}

/** `source` is where to get a key, for a service that always needs one. */
export async function askKey(
  dialogue: Dialogue,
  kept: string | undefined,
  source?: string,
): Promise<string | undefined> {
  const needed = source !== undefined && !kept;
  const aside = kept ? "Enter keeps the last one" : needed ? `from ${source}` : "Enter for none";
  const answer = await dialogue.askSecret({
    message: `Its API key (${aside})`,
    validate: validatorFor("MODEL_API_KEY", needed ? "refused" : "allowed"),
  });
  return readVariable("MODEL_API_KEY", answer) ?? kept;
}

/** Resolves to whether the host keeps the model that `check` tries. */
export async function keptAfterTest(
  dialogue: Dialogue,
  check: () => Promise<ModelCheck>,
): Promise<boolean> {
  for (;;) {
    const { ok, sentence } = await dialogue.wait("Sending a test message", check);
    dialogue.say(ok ? "success" : "warn", sentence);
    if (ok) return true;
    const next = await dialogue.choose("What now?", [
      { value: "change", label: "Change the address, key or model" },
      { value: "retry", label: "Try again" },
      { value: "keep", label: "Keep it anyway", hint: "for a server that you will start later" },
    ]);
    if (next !== "retry") return next === "keep";
  }
}
