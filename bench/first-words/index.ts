import { kindOf } from "../../test/trial/calls.ts";
import { startRelay, startTroupe } from "./bots.ts";
import { playScene } from "./play.ts";
import { directorResult, timeResult, tokensResult } from "./results.ts";
import { startScriptedServer } from "./scripted-server.ts";
import { CAST } from "./story.ts";

/** `tokens` and `time` are targets, as multiples of the relay's. */
const SCENES = {
  one: { name: "one character", cast: CAST.slice(0, 1), tokens: 1.5, time: 1.5, realRounds: 9 },
  three: { name: "three characters", cast: CAST, tokens: 4, realRounds: 5 },
};
const SCRIPTED_ROUNDS = 9;
const DIRECTOR_TOKENS = 40;
const REAL_REPLY_TOKENS = 120;

/** The seconds for which a lone player's round stays open by default. Warming reads it meanwhile. */
const USUAL_WAIT = 1;

const isDirected = ({ cast }) => cast.length > 1;

async function* onScriptedServer(dist, scene, rounds = SCRIPTED_ROUNDS) {
  const { name, cast } = scene;
  async function play(startBot, { savesPrompts = true, variables } = {}) {
    const server = await startScriptedServer({ savesPrompts });
    return playScene(dist, { startBot, server, cast, rounds, variables }).finally(server.close);
  }
  const relay = await play(startRelay);
  const beside = async (options) => ({ relay, troupe: await play(startTroupe, options) });

  const played = await beside();
  yield tokensResult(name, played, scene.tokens);
  if (isDirected(scene)) yield directorResult("at its longest", played, DIRECTOR_TOKENS);
  yield tokensResult(`${name}, one prompt kept`, await beside({ savesPrompts: false }));
  yield tokensResult(`${name}, no warming`, await beside({ variables: { MODEL_WARM: "off" } }));
}

/** The bots play one after the other, since each would push the other out of the cache. */
async function* onRealServer(dist, scene, { kind, url, model }, rounds = scene.realRounds) {
  const isLlama = kind === "llama.cpp";
  const rewrite = (body) => ({
    ...body,
    ...(kindOf({ body }) === "writer" && { max_tokens: REAL_REPLY_TOKENS }),
    // This gives counts even for a stream that Troupe cancels.
    ...(isLlama && { timings_per_token: true }),
  });
  const server = { url, model, rewrite };
  const play = (startBot) => playScene(dist, { startBot, server, cast: scene.cast, rounds });
  const played = { relay: await play(startRelay), troupe: await play(startTroupe) };

  const name = `${scene.name}, on ${kind}`;
  // Ollama does not say how much of a prompt it had cached.
  if (isLlama) yield tokensResult(name, played, scene.tokens);
  const atMost = isLlama ? scene.time : undefined;
  yield timeResult(`${name}, with wait:0`, played, atMost);
  if (isDirected(scene)) yield directorResult(`on ${kind}`, played);

  const waited = await play((table) => startTroupe(table, USUAL_WAIT));
  const troupe = waited.map((it) => ({ ...it, postedAt: it.postedAt + USUAL_WAIT * 1000 }));
  yield timeResult(`${name}, from the close of a default round`, { ...played, troupe }, atMost);
}

export async function* measureFirstWords(dist, { scenes, rounds, real }) {
  for (const scene of scenes) {
    yield* real ? onRealServer(dist, scene, real, rounds) : onScriptedServer(dist, scene, rounds);
  }
}

/** Reads the command line's options. `refuse(message)` must not return. */
export function readFirstWordsOptions({ llama, ollama, model, scene, rounds }, refuse) {
  const address = llama ?? ollama;
  if (llama && ollama) refuse("Give either --llama or --ollama.");
  if (ollama && !model) refuse("--ollama needs --model, with the model's name.");
  if (address !== undefined && !(/^https?:\/\//.test(address) && URL.canParse(address))) {
    refuse("Give the server's address in full, such as http://127.0.0.1:8080.");
  }
  if (scene !== undefined && !Object.hasOwn(SCENES, scene)) {
    refuse(`--scene is one of: ${Object.keys(SCENES).join(", ")}.`);
  }
  if (rounds !== undefined && !/^[1-9]\d*$/.test(rounds)) {
    refuse("--rounds is the number of warm rounds, 1 or more.");
  }
  return {
    scenes: scene ? [SCENES[scene]] : Object.values(SCENES),
    rounds: rounds && Number(rounds),
    real: address && {
      kind: llama ? "llama.cpp" : "Ollama",
      url: new URL("/v1", address).href,
      model: model ?? "any",
    },
  };
}
