import { quoted } from "../../lib/refusal.ts";
import { parseSamplers } from "../endpoints.ts";
import { setting } from "./setting.ts";

/** Each entry is a stored field, an option of `/scene set` and a key in a scene file's header. */
export const SCENE_SETTINGS = {
  replies: setting.choice("Who chooses the speakers", {
    choices: ["director", "rotate", "manual"],
    default: "director",
    explain: (replies) =>
      ({
        director: "the Director chooses who speaks",
        rotate: "the cast takes turns",
        manual: "nobody speaks until `/cast speak`",
      })[replies],
  }),
  maxReplies: setting.integer("The most replies to one round", {
    range: [1, 10],
    default: 3,
    explain: () => "at most, for each round",
  }),
  rounds: setting.choice("What closes a round: a pause, everyone having written, or /go", {
    choices: ["quick", "everyone", "go"],
    default: "quick",
    explain: (rounds, { wait, timeLimit }) =>
      ({
        quick: `\`wait: ${wait}\` seconds of quiet close a round`,
        everyone: `\`time-limit: ${timeLimit}\` minutes at most for everyone to write or \`/pass\``,
        go: "`/go` closes a round",
      })[rounds],
  }),
  /** Counted from the round's first message. */
  timeLimit: setting.integer("The most minutes that a round waits for everyone", {
    range: [1, 7 * 24 * 60],
    default: 10,
    listed: false,
  }),
  wait: setting.number("Seconds of quiet that close a round", {
    range: [0, 600],
    default: 3,
    listed: false,
  }),
  length: setting.choice("How long replies are: from a line or two to five paragraphs", {
    choices: ["line", "short", "medium", "long"],
    default: "medium",
    explain: (length) =>
      ({
        line: "a sentence or two",
        short: "one paragraph",
        medium: "one to three paragraphs",
        long: "four or five paragraphs",
      })[length],
  }),
  style: setting.text("Such as: novel prose, third person, past tense. Give none to clear", {
    max: 300,
    isLine: true,
    listed: false,
  }),
  note: setting.text("A standing author's note, which only owners see. Give none to clear", {
    max: 1000,
    listed: false,
  }),
  samplers: setting.text("The Writer's, such as temperature=0.8, top_p=0.95. Give none to clear", {
    max: 300,
    isLine: true,
    listed: false,
    problemWith(typed) {
      const read = parseSamplers(typed, (name) => quoted(name));
      return typeof read === "string" ? read : undefined;
    },
  }),
  stream: setting.choice("Show replies as they are written, or once done", {
    choices: ["live", "final"],
    default: "live",
    explain: (it) => `replies appear ${it === "live" ? "as they are written" : "when done"}`,
  }),
  context: setting.choice("Whether characters know each other's sheets", {
    choices: ["private", "shared"],
    default: "private",
    explain: (it) => `characters know ${it === "private" ? "only their own sheet" : "every sheet"}`,
  }),
  knowledge: setting.choice("Whether characters know what happened while they were away", {
    choices: ["shared", "witnessed"],
    default: "shared",
    explain: (it) =>
      `characters know ${it === "shared" ? "the whole scene" : "only what they were in the room for"}`,
  }),
  controls: setting.choice("Who may use the story's buttons", {
    choices: ["owner", "players"],
    default: "players",
    explain: (it) => `${it === "owner" ? "only the owner" : "anyone"} may use the story's buttons`,
  }),
  ownState: setting.flag("Let players correct their own table-visible state", {
    explain: (on) => (on ? "players may correct their own state" : "only the owner corrects state"),
  }),
  fairDice: setting.flag("Keep decisions' outcomes when a reply is regenerated", {
    explain: (on) => `a regeneration ${on ? "keeps its outcomes" : "draws again"}`,
  }),
  workflow: setting.choice("A last step that changes only what the table sees", {
    choices: ["none", "translate"],
    default: "none",
    explain: (workflow, { language, agent }) =>
      workflow === "none"
        ? "replies are shown as written"
        : `replies are shown in ${language}${agent ? "" : ", once a manager switches the Agent on"}`,
  }),
  language: setting.text("The language to translate replies into", {
    max: 50,
    isLine: true,
    listed: false,
  }),
  lines: setting.text("What the story must never include. Everyone sees it. Give none to clear", {
    max: 1000,
    listed: false,
  }),
};
