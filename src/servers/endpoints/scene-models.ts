import type { Judge } from "../../models/judge/types.ts";
import type { ChatModel, OnWait } from "../../models/model.ts";
import { problemOf } from "../../pipeline/context.ts";
import type { Models } from "../../pipeline/snapshot.ts";
import type { Samplers } from "../../story/endpoints.ts";

/** The Agent's answers are records and choices, which want accuracy and not variety. */
const FOR_ACCURACY: Samplers = { temperature: 0.3 };

export interface SampledModel {
  model: ChatModel;
  samplers?: Samplers;
}

interface SceneClients {
  writer: SampledModel;
  agent: SampledModel;
  judge?: Judge;
  /** By id: the cast members who have a model or samplers of their own. */
  characters: ReadonlyMap<string, SampledModel>;
}

/** The models as one scene's pipeline sees them. `onWait` is told why each call waits. */
export function sceneModels(roles: SceneClients, sceneId: string, onWait?: OnWait): Models {
  const { writer, agent, judge, characters } = roles;
  const all = [writer, agent, ...characters.values()].map(({ model }) => model);
  const capacities = () => all.map((model) => model.capacityFor(sceneId));
  const bound = ({ model, samplers = {} }: SampledModel): ChatModel => ({
    ...model,
    write: (request, signal) => model.write({ ...request, samplers, onWait }, signal),
    call: (request, tool, signal) => model.call({ ...request, samplers, onWait }, tool, signal),
  });

  return {
    writer: bound(writer),
    writerFor: (characterId) => bound(characters.get(characterId) ?? writer),
    agent: bound({ ...agent, samplers: { ...FOR_ACCURACY, ...agent.samplers } }),
    judge: judge && {
      ...judge,
      get pace() {
        return judge.pace;
      },
      waitForSlot: async (signal) => (await judge.waitForSlot?.(signal, onWait)) ?? (() => {}),
    },
    get context() {
      return Math.min(...capacities().map(({ context }) => context));
    },
    get scale() {
      return Math.max(...capacities().map(({ scale }) => scale));
    },
    get readsTools() {
      return capacities().some(({ readsTools }) => readsTools);
    },
    async learn(signal) {
      const problemWith = (model: ChatModel) =>
        model.learn(signal, onWait).then(
          () => undefined,
          (error: unknown) => problemOf(error, signal),
        );
      const problem = await problemWith(writer.model);
      if (problem) return problem;
      for (const model of all.slice(1)) await problemWith(model);
      return undefined;
    },
  };
}
