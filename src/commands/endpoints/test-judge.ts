import { literal } from "../../bot/markdown.ts";
import { lines } from "../../lib/text.ts";
import { checkJudge } from "../../models/judge/check.ts";
import { chatJudgeNote } from "../../models/roles/judge.ts";
import type { ModelSource } from "../../servers/endpoints/model-provider.ts";
import { SETUP_SCENE } from "../../story/server.ts";
import { howToGetAJudge } from "../judge-advice.ts";
import { command } from "../kit/declare.ts";

/** How to refer to each of the host's variables in the form for a server's own Judge. */
const FIELDS: Record<string, string> = {
  JUDGE_URL: "its URL",
  JUDGE_NAME: "its model's name",
  JUDGE_API_KEY: "its key",
  JUDGE_KIND: "its kind",
  JUDGE_PROXY: "its proxy",
};

/** The check's remedies name the host's variables, so they are reworded for any other Judge. */
function reworded(sentence: string, { own, standsIn }: ModelSource): string {
  if (!(own || standsIn) || !sentence.includes("JUDGE_")) return sentence;
  if (!standsIn) return sentence.replace(/JUDGE_\w+/g, (name) => FIELDS[name] ?? name);
  const cause = sentence.slice(0, sentence.lastIndexOf(": ", sentence.indexOf("JUDGE_")));
  return `${cause}. Have the chat model's settings checked, or add a Judge with /server endpoint.`;
}

/** Checks the server's Judge, even one that only its ready-made set-ups have. */
export const testJudgeCommand = command({
  name: "server test",
  description: "Check the Judge with a made-up situation. No story text is sent",
  access: "manager",
  uses: ["clock", "closing"],
  async run(call) {
    const { modelProvider, clock, closing: signal, server, actor, answer } = call;
    const source = modelProvider.sourceOf(server, "judge", SETUP_SCENE);
    const judge = await modelProvider.clientOf("judge", server, [actor.id], SETUP_SCENE);
    if (!source || !judge) return answer.tell(`There is no Judge to test. ${howToGetAJudge(call)}`);
    await modelProvider.limits.admitRequest(server.id, actor.id, source.role);
    const check = () => checkJudge(judge, { clock, signal });
    const models = await modelProvider.modelsFor(server.id, [actor.id], SETUP_SCENE);
    // A chat Judge may share its server with the scenes, whose cached prompt its call would replace.
    const isChat = source.endpoint.kind === "chat";
    const { sentence } = await (isChat ? modelProvider.turns.run(models, signal, check) : check());
    const standsIn = source.standsIn && `-# ${chatJudgeNote(server)}`;
    await answer.tell(lines(literal(reworded(sentence, source)), standsIn));
  },
});
