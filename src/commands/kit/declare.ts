import type { ChatInputCommandInteraction } from "discord.js";
import { customId } from "../../bot/components.ts";
import type { FormAnswers } from "../../bot/interactions/forms.ts";
import type { Access, SceneAccess } from "../../scenes/access.ts";
import type { Message } from "../../story/message.ts";
import type { Call, CallUsing, CallWith, SceneCall, ServiceName } from "./call.ts";
import type { Option } from "./options.ts";

type Options = Record<string, Option<unknown>>;
type Values<O extends Options> = {
  [K in keyof O]: NonNullable<O[K]> extends Option<infer T> ? T : never;
};

interface Handler<A extends Access = Access, U extends ServiceName = ServiceName> {
  name: string;
  access: A;
  uses?: readonly U[];
  /** It stops a reply, so it is not refused while the database is out. */
  urgent?: boolean;
}

/** A slash command, named as typed: "scene start". Its registration and help come from this. */
export interface Command extends Handler {
  description: string;
  /** By the name that Discord shows. */
  options: Options;
  run(call: Call, given: ChatInputCommandInteraction["options"]): Promise<void>;
}

/** The name that Discord shows for an option's key: `maxReplies` is `max-replies`. */
export const optionName = (key: string): string => key.replace(/[A-Z]/g, "-$&").toLowerCase();

export function command<
  A extends Access,
  O extends Options = Record<never, never>,
  U extends ServiceName = never,
>(
  declared: Handler<A, U> & {
    description: string;
    options?: O;
    run(call: CallWith<A, NoInfer<U>>, options: Values<O>): Promise<void>;
  },
): Command {
  const options = Object.entries(declared.options ?? {});
  return {
    ...declared,
    options: Object.fromEntries(options.map(([key, option]) => [optionName(key), option])),
    async run(call, given) {
      const values: Record<string, unknown> = {};
      for (const [key, { read }] of options) values[key] = await read(given, optionName(key), call);
      await declared.run(call as CallWith<A, U>, values as Values<O>);
    },
  };
}

/** A command in a message's Apps menu. It works on messages of the story, in their own scene. */
export interface MessageCommand {
  name: string;
  /** For `/help` and the manual only: Discord shows no description in this menu. */
  description: string;
  access: SceneAccess;
  urgent?: boolean;
  uses?: readonly ServiceName[];
  run(call: SceneCall, message: Message, postId: string): Promise<void>;
  /** Runs instead on a post that is in no message, such as one of the open round, in the channel's scene. */
  runOnOther?(call: SceneCall, postId: string): Promise<void>;
  /** Runs instead on a reply that is still being written, with the id of the message that it follows. */
  runOnDraft?(call: SceneCall, after: number): Promise<void>;
}

/** What came with a button, select or form. */
interface Input extends FormAnswers {
  args: readonly string[];
  /** The value chosen in a select. */
  picked: string;
  /** The Markdown in the embed of the message that was acted on. */
  shown?: string;
}

/** What a button, select or form does. Its name lives on in posted messages, so never rename one. */
export interface Action extends Handler {
  /** The component's id. Where access depends on a scene, the first argument is the scene's id. */
  id(...args: (string | number)[]): string;
  run(call: Call, input: Input): Promise<void>;
}

export function action<A extends Access, U extends ServiceName = never>(
  declared: Handler<A, U> & { run(call: CallWith<A, NoInfer<U>>, input: Input): Promise<void> },
): Action {
  return {
    ...declared,
    id: (...args) => customId(declared.name, ...args),
    run: (call, input) => declared.run(call as CallWith<A, U>, input),
  };
}

/** Commands that belong together, with the actions behind their buttons and forms. */
export interface Feature {
  /** The descriptions of parent commands such as `/scene`, by name. */
  groups?: Record<string, string>;
  commands: Command[];
  messageCommands?: MessageCommand[];
  actions?: Action[];
  /** Called after every interaction except autocomplete, whichever feature handled it. */
  afterAny?(call: CallUsing<"followers">): void;
}
