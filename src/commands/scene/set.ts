import { Refusal } from "../../lib/refusal.ts";
import { oneLine } from "../../lib/text.ts";
import { configureScene } from "../../scenes/actions/lifecycle.ts";
import { LINES_LIMIT, LONGEST_TIME_LIMIT, PREMISE_LIMIT, TITLE_LIMIT } from "../../story/scene.ts";
import { action, command } from "../kit/declare.ts";
import { given } from "../kit/given.ts";
import { choice, flag, integer, number, optional, text } from "../kit/options.ts";
import { sceneScreen } from "./show.ts";

export const savePremise = action({
  name: "scene-premise",
  access: "owner",
  async run(call, { texts: { title, premise } }) {
    const scene = await configureScene(call.store, call.scene.id, given({ title, premise }));
    await sceneScreen.open({ ...call, scene }, [scene.id], "Saved.");
  },
});

export const set = command({
  name: "scene set",
  description: "Change how this scene plays. With no options, edit its title and premise",
  access: "owner",
  options: {
    replies: optional(choice("Who chooses the speakers", ["director", "rotate", "manual"])),
    "max-replies": optional(integer("The most replies to one round", 1, 10)),
    rounds: optional(
      choice("What closes a round: a pause, everyone having written, or /go", [
        "quick",
        "everyone",
        "go",
      ]),
    ),
    "time-limit": optional(
      integer("The most minutes that a round waits for everyone", 1, LONGEST_TIME_LIMIT),
    ),
    wait: optional(number("Seconds of quiet that close a round", 0, 600)),
    stream: optional(choice("Show replies as they are written, or once done", ["live", "final"])),
    context: optional(choice("Whether characters know each other's sheets", ["private", "shared"])),
    controls: optional(choice("Who may use the story's buttons", ["owner", "players"])),
    "fair-dice": optional(flag("Keep decisions' outcomes when a reply is regenerated")),
    workflow: optional(
      choice("A last step that changes only what the table sees", ["none", "translate"]),
    ),
    language: optional(text("The language to translate replies into", 50)),
    lines: optional(
      text("What the story must never include. Everyone sees it. Give none to clear", LINES_LIMIT),
    ),
    title: optional(text("What the scene is called", TITLE_LIMIT)),
    premise: optional(text("Where and how the story begins. Everyone sees it", PREMISE_LIMIT)),
  },
  async run(call, options) {
    const { id, title: oldTitle, premise: oldPremise } = call.scene;
    if (Object.keys(given(options)).length === 0) {
      return call.answer.ask({
        id: savePremise.id(id),
        title: "Title and premise",
        fields: [
          {
            key: "title",
            kind: "line",
            label: "Title",
            value: oldTitle,
            max: TITLE_LIMIT,
            required: true,
          },
          { key: "premise", kind: "text", label: "Premise", value: oldPremise },
        ],
      });
    }
    const {
      title,
      premise,
      "max-replies": maxReplies,
      "fair-dice": fairDice,
      "time-limit": timeLimit,
      ...rest
    } = options;
    const language = oneLine(rest.language ?? "") || undefined;
    const workflow = rest.workflow ?? (language ? "translate" : undefined);
    if (workflow === "translate" && !(language ?? call.scene.settings.language)) {
      throw new Refusal("Name the `language` to translate into as well.");
    }
    const lines = rest.lines?.toLowerCase() === "none" ? "" : rest.lines;
    const settings = given({ ...rest, maxReplies, fairDice, workflow, language, timeLimit, lines });
    const scene = await configureScene(call.store, id, given({ title, premise }), settings);
    await sceneScreen.open({ ...call, scene }, [id], "Saved.");
  },
});
