import { setting } from "./setting.ts";

const { choice, flag, integer, text } = setting;
const ON = { default: true };

/** Each entry is a stored field, an option of `/server set` and a line in `/server show`. */
export const SERVER_SETTINGS = {
  agent: flag("A model works behind the scenes. Off, each reply is a single call", ON),
  direction: flag("The Director chooses speakers and guides each reply. Needs the Agent", ON),
  individual: flag("Each fragment gets a call of its own: slower, but easier on small models"),
  auditor: flag("Stale phrases and repetition are found and reworded. Needs the Agent"),
  lengthGuard: flag("Replies over the word limit are shortened. Needs the Agent"),
  wordLimit: integer("The most words that the Length Guard lets through", {
    range: [10, 2000],
    default: 250,
  }),
  fixation: flag("A detail that narration keeps returning to is taken out. Needs the Agent"),
  feedback: flag("Feedback fragments leave notes behind a button. Needs the Agent"),
  images: flag("Images that players attach go to the Writer, whose model must accept them"),
  judge: choice(
    "Where the chat model stands in if there is no other Judge. set-ups needs the Agent",
    { choices: ["set-ups", "chat", "off"], default: "set-ups" },
  ),
  /** Stored as ids, with spaces between. */
  diceBots: text("Bots whose rolls enter the story, such as @Avrae. none clears", {
    max: 200,
    isLine: true,
  }),
  ignore: text(
    "Messages that start with one of these are not story, such as: ? $ t!. none clears",
    {
      max: 200,
      isLine: true,
    },
  ),
};
