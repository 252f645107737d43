import type { ChatInputCommandInteraction } from "discord.js";
import { customId } from "../../bot/custom-id.ts";
import type { FormAnswers } from "../../bot/interactions/forms.ts";
import type { Access, SceneAccess } from "../../scenes/access.ts";
import type { Message } from "../../story/message.ts";
import type { Call, CallUsing, CallWith, ServiceName } from "./call.ts";
import type { Option } from "./options.ts";

type Options = Record<string, Option<unknown>>;
type Values<O extends Options> = {
  [K in keyof O]: NonNullable<O[K]> extends Option<infer T> ? T : never;
};

/** A slash command. Its registration, types, access check and help all come from this. */
export interface Command {
  /** As typed after the slash: "help", or "scene start". */
  name: string;
  description: string;
  access: Access;
  uses?: readonly ServiceName[];
  options: Options;
  run(call: Call, given: ChatInputCommandInteraction["options"]): Promise<void>;
}

export function command<
  A extends Access,
  O extends Options = Record<never, never>,
  U extends ServiceName = never,
>(declared: {
  name: string;
  description: string;
  access: A;
  uses?: readonly U[];
  options?: O;
  run(call: CallWith<A, NoInfer<U>>, options: Values<O>): Promise<void>;
}): Command {
  const options: Options = declared.options ?? {};
  return {
    ...declared,
    options,
    async run(call, given) {
      const values: Record<string, unknown> = {};
      for (const [name, option] of Object.entries(options)) {
        values[name] = await option.read(given, name, call);
      }
      await declared.run(call as CallWith<A, U>, values as Values<O>);
    },
  };
}

/** A command in a message's Apps menu. It works on messages of the story, in their own scene. */
export interface MessageCommand {
  name: string;
  /** For help and the manual: Discord shows none. */
  description: string;
  access: SceneAccess;
  run(call: CallWith<SceneAccess>, message: Message): Promise<void>;
}

export const messageCommand = (declared: MessageCommand): MessageCommand => declared;

/** What came with a button, select or form. */
export interface Input extends FormAnswers {
  args: readonly string[];
  /** The value chosen in a select. */
  picked: string;
}

/** What a button, select or form does. Its name lives on in posted messages, so never rename one. */
export interface Action {
  name: string;
  access: Access;
  uses?: readonly ServiceName[];
  /** Where access depends on a scene, the first argument is the scene's id. */
  id(...args: (string | number)[]): string;
  run(call: Call, input: Input): Promise<void>;
}

export function action<A extends Access, U extends ServiceName = never>(declared: {
  name: string;
  access: A;
  uses?: readonly U[];
  run(call: CallWith<A, NoInfer<U>>, input: Input): Promise<void>;
}): Action {
  return {
    ...declared,
    id: (...args) => customId(declared.name, ...args),
    run: (call, input) => declared.run(call as CallWith<A, U>, input),
  };
}

/** Commands that belong together, with the actions behind their buttons and forms. */
export interface Feature {
  /** The description of the parent of its subcommands, by its name. */
  groups?: Record<string, string>;
  commands: Command[];
  messageCommands?: MessageCommand[];
  actions?: Action[];
  /** Called after each interaction but autocomplete, whichever feature answered or refused it. */
  afterAny?(call: CallUsing<"followers">): void;
}
