import type { Form } from "../../bot/interactions/forms.ts";
import { Refusal } from "../../lib/refusal.ts";
import { configureScene } from "../../scenes/actions/lifecycle.ts";
import { PREMISE_LIMIT, type Scene, TITLE_LIMIT } from "../../story/scene.ts";
import { SCENE_SETTINGS } from "../../story/settings/scene.ts";
import { action, command } from "../kit/declare.ts";
import { given } from "../kit/given.ts";
import { optional, text } from "../kit/options.ts";
import { settingOptions } from "../kit/settings.ts";
import { sceneScreen } from "./show.ts";

export const titleAndPremise = {
  title: optional(text("What the scene is called", TITLE_LIMIT)),
  premise: optional(text("Where and how the story begins. Everyone sees it", PREMISE_LIMIT)),
};

export const savePremise = action({
  name: "scene-premise",
  access: "owner",
  async run(call, { texts: { title, premise } }) {
    const scene = await configureScene(call.store, call.scene.id, given({ title, premise }));
    await sceneScreen.open({ ...call, scene }, [scene.id], "Saved.");
  },
});

const premiseForm = ({ id, title, premise }: Scene): Form => ({
  id: savePremise.id(id),
  title: "Title and premise",
  fields: [
    { key: "title", kind: "line", label: "Title", value: title, max: TITLE_LIMIT, required: true },
    { key: "premise", kind: "text", label: "Premise", value: premise },
  ],
});

export const sceneSetCommand = command({
  name: "scene set",
  description: "Change how this scene plays. With no options, edit its title and premise",
  access: "owner",
  options: { ...settingOptions(SCENE_SETTINGS), ...titleAndPremise },
  async run(call, options) {
    if (Object.keys(given(options)).length === 0) return call.answer.ask(premiseForm(call.scene));
    const { title, premise, ...wanted } = options;
    const language = wanted.language || undefined;
    const workflow = wanted.workflow ?? (language ? "translate" : undefined);
    if (workflow === "translate" && !(language ?? call.scene.settings.language)) {
      throw new Refusal("Name the `language` to translate into as well.");
    }
    const lines = wanted.lines?.toLowerCase() === "none" ? "" : wanted.lines;
    const settings = given({ ...wanted, workflow, language, lines });
    const scene = await configureScene(
      call.store,
      call.scene.id,
      given({ title, premise }),
      settings,
    );
    await sceneScreen.open({ ...call, scene }, [scene.id], "Saved.");
  },
});
