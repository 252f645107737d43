import {
  cleanValue,
  type Environment,
  readVariable,
  type Values,
  type Variable,
  variables,
} from "../variables/index.ts";
import type { Dialogue } from "./dialogue.ts";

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
export function validValue<Name extends Variable>(
  env: Environment,
  name: Name,
): Values[Name] | undefined {
  return validatorFor(name)(env[name] ?? "") === undefined ? readVariable(env, name) : undefined;
}

/** Asks until the answer is valid for the variable, and not blank. */
export async function askVariable<Name extends Variable>(
  dialogue: Dialogue,
  name: Name,
  message: string,
  initialValue?: string,
): Promise<NonNullable<Values[Name]>> {
  const answer = await dialogue.ask({ message, initialValue, validate: validatorFor(name) });
  return readVariable({ [name]: answer }, name) as NonNullable<Values[Name]>;
}
