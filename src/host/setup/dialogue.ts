import * as clack from "@clack/prompts";

/** Thrown by any question that the host backs out of. */
export class Cancelled extends Error {}

export interface Question {
  message: string;
  /** Returns what is wrong with an answer, if anything. */
  validate(answer: string): string | undefined;
}

export interface Choice<Value> {
  value: Value;
  label: string;
  hint?: string;
}

/** What setup needs of a terminal. */
export interface Dialogue {
  say(tone: "intro" | "info" | "success" | "warn" | "outro" | "cancel", text: string): void;
  ask(question: Question & { initialValue?: string | undefined }): Promise<string>;
  askSecret(question: Question): Promise<string>;
  choose<Value extends string>(message: string, choices: Choice<Value>[]): Promise<Value>;
  /** Offers `names`, and whatever is typed. */
  search(message: string, names: readonly string[]): Promise<string>;
  wait<Result>(message: string, work: () => Promise<Result>): Promise<Result>;
}

async function answered<Value>(
  prompt: Promise<Value | typeof clack.CANCEL_SYMBOL>,
): Promise<Value> {
  const answer = await prompt;
  if (clack.isCancel(answer)) throw new Cancelled();
  return answer;
}

/** Names that hold every typed word, with an exact match first and the typed text last. */
export function matchingNames(names: readonly string[], typed: string): Choice<string>[] {
  const text = typed.trim();
  const words = text.toLowerCase().split(/\s+/);
  const matches = names
    .filter((name) => name !== text && words.every((word) => name.toLowerCase().includes(word)))
    .map((name) => ({ value: name, label: name }));
  if (text === "") return matches;
  return names.includes(text)
    ? [{ value: text, label: text }, ...matches]
    : [...matches, { value: text, label: `${text} (as typed)` }];
}

const voices = { ...clack.log, intro: clack.intro, outro: clack.outro, cancel: clack.cancel };

export const terminalDialogue: Dialogue = {
  say: (tone, text) => voices[tone](text),
  ask: ({ validate, ...rest }) =>
    answered(clack.text({ ...rest, validate: (answer = "") => validate(answer) })),
  askSecret: async ({ message, validate }) =>
    (await answered(
      clack.password({ message, clearOnError: true, validate: (answer = "") => validate(answer) }),
    )) ?? "",
  choose: <Value extends string>(message: string, choices: Choice<Value>[]) =>
    answered(clack.select({ message, options: choices as clack.Option<Value>[] })),
  search: (message, names) =>
    answered(
      clack.autocomplete<string>({
        message,
        maxItems: 10,
        options() {
          return matchingNames(names, this.userInput);
        },
        filter: () => true,
      }),
    ),
  async wait(message, work) {
    const spinner = clack.spinner({
      withGuide: false,
      cancelMessage: "Setup cancelled. Nothing was saved.",
      // The spinner swallows signals and exits with 0 on Ctrl+C.
      onCancel: () => process.exit(1),
    });
    spinner.start(message);
    try {
      return await work();
    } finally {
      spinner.clear();
    }
  },
};
