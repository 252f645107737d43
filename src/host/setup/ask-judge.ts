import { checkJudge } from "../../models/judge/check.ts";
import { createJudge, type JudgeConfig } from "../../models/judge/client.ts";
import type { Endpoint } from "../../models/model.ts";
import { keyFor } from "../config.ts";
import { askKey, askVariable, keptAfterTest, type SetupPorts, validValue } from "./answers.ts";
import type { Dialogue, DialogueChoice } from "./dialogue.ts";

type Offer = "systemone" | "chat" | "none" | "present";

const present: DialogueChoice<Offer> = { value: "present", label: "The one that is set now" };
const choices: DialogueChoice<Offer>[] = [
  {
    value: "chat",
    label: "The chat model just chosen",
    hint: "in every scene, with a short call for each decision",
  },
  { value: "systemone", label: "A classifier endpoint", hint: "TypeSafe, OpenRouter, llama.cpp" },
  {
    value: "none",
    label: "None",
    hint: "the chat model stands in for ready-made set-ups; see /server set judge:",
  },
];

/** Resolves to the variables to save. */
export async function askJudge({ env, dialogue, clock }: SetupPorts, writer: Endpoint) {
  const isSet = validValue(env, "JUDGE_URL") || validValue(env, "JUDGE_KIND") === "chat";
  let earlier: Partial<JudgeConfig> = {
    url: validValue(env, "JUDGE_URL"),
    name: validValue(env, "JUDGE_NAME"),
    apiKey: validValue(env, "JUDGE_API_KEY"),
    proxy: validValue(env, "JUDGE_PROXY"),
  };
  dialogue.say("info", "A Judge gives the odds for a scene's decisions, such as: does it work?");

  for (;;) {
    const kind = await dialogue.choose("Which Judge?", isSet ? [present, ...choices] : choices);
    if (kind === "present") return {};
    if (kind === "none") return variablesOf({});

    const judge =
      kind === "chat" ? { ...writer, kind } : await askForClassifier(dialogue, earlier, writer);
    if (await keptAfterTest(dialogue, () => checkJudge(createJudge(judge, { clock }), { clock }))) {
      // JUDGE_KIND=chat alone means the Agent's model, which is the Writer's only without an Agent.
      return variablesOf(kind === "chat" && !validValue(env, "AGENT_NAME") ? { kind } : judge);
    }
    if (kind === "systemone") earlier = judge;
  }
}

async function askForClassifier(
  dialogue: Dialogue,
  earlier: Partial<JudgeConfig>,
  writer: Endpoint,
): Promise<JudgeConfig> {
  const url = await askVariable(
    dialogue,
    "JUDGE_URL",
    "Its address, such as https://api.typesafe.ai or https://openrouter.ai/api",
    earlier.url,
  );
  const apiKey = await askKey(dialogue, keyFor(url, earlier) ?? keyFor(url, writer));
  const name = await askVariable(
    dialogue,
    "JUDGE_NAME",
    "Its model, such as jev-latest, or ~typesafe/jev-latest on OpenRouter",
    earlier.name,
  );
  return { kind: "systemone", url, name, apiKey, proxy: earlier.proxy };
}

/** Blanks are written too, so that nothing of an earlier Judge is left to mix with this one. */
function variablesOf({ kind, url, name, apiKey, proxy }: Partial<JudgeConfig>) {
  return {
    JUDGE_KIND: kind ?? "",
    JUDGE_URL: url ?? "",
    JUDGE_NAME: name ?? "",
    JUDGE_API_KEY: apiKey ?? "",
    JUDGE_PROXY: proxy ?? "",
  };
}
