import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { openRig } from "../../test/faults/rig.ts";
import { isSummary, summaryFor } from "../../test/support/model/summary.ts";
import { Prose } from "../support/prose.ts";
import { Slot, toolCall } from "./slot.ts";

/** Only a guard against hangs. */
const PATIENCE_MS = 120_000;

const upload = (json) => ({ name: "upload.json", data: Buffer.from(JSON.stringify(json)) });

/** With one character the Director is called only if it has something to decide, so it gets that. */
const FRAGMENTS = {
  mood: [
    {
      id: "tense",
      label: "Tense",
      description: "Danger is near, or someone is about to be found out.",
      prompt_text: "Use short sentences, and dwell on small sounds.",
    },
  ],
  interactive: [
    {
      id: "next_beat",
      label: "Next beat",
      field_type: "string",
      description: "The one thing that should happen next to move the story on.",
    },
    {
      id: "plain_words",
      label: "Plain words",
      field_type: "post_processing",
      description: "Replace each cliché and each stock gesture with something plain and specific.",
    },
    {
      id: "whereabouts",
      label: "Whereabouts",
      field_type: "state",
      description: "Where everyone is, and what they are holding.",
    },
  ],
};

const NAMES = {
  direct_scene: "Director",
  editor_find_replace: "Post-processing",
  update_state: "State",
};

/** The built bot, its players, and a model whose every call goes through a one-slot cache. */
class Table {
  prose = new Prose("cache");
  slot = new Slot();
  /** `{ name, prompt, cached, uncached }` for each call so far. */
  calls = [];
  /** Whom the Director picks next. */
  speakers = [];
  /** The last request for a reply. */
  lastWriter;
  /** The last one, which must be acknowledged before time moves. */
  #command;
  #patched;
  #state;
  #updated = () => {};
  #failed = () => {};

  constructor(rig, { replyTokens }) {
    Object.assign(this, { rig, replyTokens });
    const guild = rig.discord.addGuild("Playhouse");
    this.channel = guild.addChannel("stage");
    this.owner = guild.addMember("Ana", { permissions: ["ManageGuild", "ManageChannels"] });
    this.players = [this.owner, guild.addMember("Ben"), guild.addMember("Cleo")];
    rig.model.otherwise((request, reply) => this.#serve(request, reply).catch(this.#failed));
  }

  async run(line, options, person = this.owner) {
    this.#command = person.run(this.channel, line, options);
    return (await this.#command).done();
  }

  import(what, json) {
    return this.run(`/${what} import`, { file: upload(json) });
  }

  async begin(cast, settings) {
    await this.import("fragment", FRAGMENTS);
    for (const name of cast) {
      const data = {
        name,
        description: this.prose.of(350),
        personality: this.prose.of(50),
        extensions: { troupe: { profile: this.prose.of(30) } },
      };
      await this.import("character", { spec: "chara_card_v2", spec_version: "2.0", data });
    }
    await this.run("/scene start", { character: cast[0], premise: this.prose.of(60) });
    for (const character of cast.slice(1)) await this.run("/cast add", { character });
    await this.run(`/scene set wait:0 stream:final ${settings}`.trim());
  }

  /** Starts an exchange, and resolves with its calls once the last, for state, is answered. */
  async exchange(speakers, start) {
    const from = this.calls.length;
    this.speakers = speakers;
    const updated = new Promise((resolve, reject) => {
      [this.#updated, this.#failed] = [resolve, reject];
    });
    const hung = delay(PATIENCE_MS, undefined, { ref: false }).then(() =>
      assert.fail("An exchange never came to its state update"),
    );
    await Promise.race([Promise.all([start(), updated]), hung]);
    return this.calls.slice(from);
  }

  /** For a new take, which goes back to before the last patch and the last change of state. */
  forget() {
    this.#state = undefined;
  }

  async #serve(request, reply) {
    const { tool, body, last } = request;
    if (last.includes("Say hello")) return "Hello.";
    // Discord's limits have no bearing on tokens, so its clock is moved past them.
    await this.#command;
    this.rig.discord.advance(5000);
    // The scripted model keeps every request, and these are large.
    this.rig.model.requests.length = 0;
    const { name, answer } = this.#answerTo(request);
    const text = tool ? JSON.stringify(answer) : answer;
    const written = tool && !body.response_format ? toolCall(tool, answer) : text;
    const counts = this.slot.serve(request, written);
    this.calls.push({ name, ...counts });
    // Troupe then asks as it asks llama.cpp, which takes a few more words.
    reply.response.setHeader("server", "llama.cpp");
    if (tool) reply.call(answer);
    else {
      reply.send(text);
      reply.end();
    }
    if (tool === "update_state") this.#updated();
    return reply;
  }

  #answerTo(request) {
    const { prose } = this;
    if (request.tool) return { name: NAMES[request.tool], answer: this.#argumentsFor(request) };
    if (isSummary(request)) return { name: "Summary", answer: summaryFor(request) };
    const [, speaker] = /Now write (\w+)'s reply/.exec(request.last);
    assert(request.last.includes(this.#state ?? ""), "The Writer was not told the new state");
    this.lastWriter = request;
    // A model copies the history, where every reply starts with a name.
    const answer = `${speaker}: ${prose.of(this.replyTokens, { paragraphs: true })}`;
    return { name: "Writer", answer };
  }

  #argumentsFor({ tool, messages }) {
    const { prose } = this;
    const reply = messages.at(-2).content;
    if (tool === "direct_scene") {
      return {
        speaking_plan: this.speakers.map((speaker) => ({ speaker, cue: prose.cue() })),
        moods: prose.pick([[], ["tense"]]),
        next_beat: prose.sentence(),
      };
    }
    if (tool === "editor_find_replace") {
      const once = (text) => reply.indexOf(text) === reply.lastIndexOf(text);
      const find = prose.pick(reply.match(/\*[^*]+\*/g).filter(once));
      this.#patched = `*The ${this.calls.length} gulls go quiet.*`;
      return { patches: [{ find, replace: this.#patched }] };
    }
    assert(reply.includes(this.#patched ?? ""), "The patch did not reach the saved reply");
    this.#patched = undefined;
    this.#state = prose.of(20);
    return { whereabouts: this.#state };
  }
}

export async function withTable(dist, { context, ...options }, play) {
  const rig = await openRig(dist, {
    MODEL_CONTEXT: String(context),
    MODEL_WARM: "off",
    PLAYER_STARTS_PER_MINUTE: "off",
  });
  try {
    const table = new Table(rig, options);
    await rig.start();
    return await play(table);
  } finally {
    await rig.close();
  }
}

export const sum = (calls, key) => calls.reduce((total, call) => total + call[key], 0);
