import {
  type Environment,
  readVariable,
  tidy,
  type Values,
  type Variable,
  variables,
} from "../variables/index.ts";
import type { Dialogue } from "./dialogue.ts";

/** Holds an answer to its variable's rule, so that setup cannot save what start would refuse. */
export function ruleOf(name: Variable, blank: "allowed" | "refused" = "refused") {
  return (answer: string): string | undefined => {
    const value = tidy(answer);
    if (value === undefined) return blank === "allowed" ? undefined : "This one is needed.";
    const issue = variables[name].safeParse(value).error?.issues[0];
    return issue && `That ${issue.message}`;
  };
}

/** A present setting that is worth offering again. */
export function usable<Name extends Variable>(
  env: Environment,
  name: Name,
): Values[Name] | undefined {
  return ruleOf(name)(env[name] ?? "") === undefined ? readVariable(env, name) : undefined;
}

/** Asks until the answer is one that the variable takes. A blank is not, so there is a value. */
export async function askVariable<Name extends Variable>(
  dialogue: Dialogue,
  name: Name,
  message: string,
  initialValue?: string,
): Promise<NonNullable<Values[Name]>> {
  const answer = await dialogue.ask({ message, initialValue, validate: ruleOf(name) });
  return readVariable({ [name]: answer }, name) as NonNullable<Values[Name]>;
}
