import { setImmediate as nextTurn } from "node:timers/promises";
import type { ExchangeEvent } from "../../pipeline/events.ts";
import { runExchange } from "../../pipeline/exchange.ts";
import { refusal } from "../../pipeline/state/changes.ts";
import { STOPPED } from "../../pipeline/work.ts";
import type { Tree } from "../../storage/tree.ts";
import type { Exchange } from "../../story/exchange.ts";
import { type Message, type NewMessage, ROOT } from "../../story/message.ts";
import { publicOutcomes } from "../../story/rulings.ts";
import type { Scene } from "../../story/scene.ts";
import { changesOn, isLaterSpeaker } from "../../story/state/branch.ts";
import { applyChanges, type Change, isOwners, sift } from "../../story/state/state.ts";
import { correctionsToCarry } from "../actions/corrections.ts";
import type { Equipped } from "../ports.ts";
import { notingLabels } from "../state.ts";
import { precedentsOf } from "./earlier-takes.ts";
import type { Logbook } from "./recorder.ts";
import { takeSnapshot } from "./snapshot.ts";

interface Control {
  signal: AbortSignal;
  windDown(): void;
  /** Nothing more is to be saved: the exchange will be run again. */
  interrupted(): boolean;
}

type Told<Type> = Extract<ExchangeEvent, { type: Type }>;

const SPEAKER_GONE = "That character is no longer in the cast.";

/** One run of the pipeline, with each of its events saved or shown as it comes. */
export class Performance {
  readonly #backstage: Equipped;
  readonly #scene: Scene;
  readonly #control: Control;
  readonly #logbook: Logbook;
  /** The message that the next reply follows. */
  #parent: number;
  /** The owner's corrections from the takes being replaced, until a reply holds them. */
  #carried: Change[] = [];
  /** The speaker has not said a word yet. */
  #wordless = true;
  #failure: string | undefined;

  constructor(backstage: Equipped, scene: Scene, logbook: Logbook, control: Control) {
    this.#backstage = backstage;
    this.#scene = scene;
    this.#logbook = logbook;
    this.#parent = logbook.exchange.from;
    this.#control = control;
  }

  get #exchange(): Exchange {
    return this.#logbook.exchange;
  }

  /** Resolves with the reason, if the Writer failed. */
  async run(): Promise<string | undefined> {
    const { store, stage } = this.#backstage;
    const { signal, interrupted } = this.#control;
    const scene = this.#scene;
    const { id, occasion } = this.#exchange;
    const head = await store.tree(scene.id).get(scene.head);
    const own = "exchange" in head && head.exchange === id ? head : undefined;
    if (own?.kind === "silence") return undefined;
    if (own) this.#parent = own.id;
    const turn = own ? own.turn + 1 : this.#exchange.turn;

    stage.typing(scene);
    void stage.show(scene.id);
    const unready = await this.#backstage.models.learn(signal);
    if (unready) return signal.aborted ? undefined : unready.text;
    let snapshot = await takeSnapshot(this.#backstage, scene, this.#parent, turn > 0);
    const retake = occasion.kind === "retake" && !own ? occasion : undefined;
    if (retake && !snapshot.cast.some((it) => it.id === retake.speakerId)) return SPEAKER_GONE;
    const silence = head.kind === "silence" && head.parent === this.#parent ? head : undefined;
    const replaced = retake?.of ?? silence?.id;
    if (replaced !== undefined) {
      const { kept, refused } = await correctionsToCarry(store.tree(scene.id), scene, replaced, id);
      for (const { change } of refused) await this.#handle(dropped(change));
      this.#carried = kept;
      snapshot = { ...snapshot, state: applyChanges(snapshot.state, kept) };
    }

    const precedents = await precedentsOf(store, scene, this.#exchange);
    const entry = {
      ...this.#exchange,
      turn,
      precedents,
      awaitsUpdate: own !== undefined && !own.updated,
    };
    for await (const event of runExchange(snapshot, entry, { ...this.#backstage, signal })) {
      if (interrupted()) break;
      await this.#handle(event);
    }
    return this.#failure;
  }

  async #handle(event: ExchangeEvent): Promise<void> {
    const { stage, log, models, meter } = this.#backstage;
    const scene = this.#scene;
    const exchange = this.#exchange.id;
    this.#logbook.note(event, this.#parent);
    switch (event.type) {
      case "step": {
        const { step, fault: problem = step.problem } = event;
        meter.step({ ...step, problem });
        if (problem && problem !== STOPPED) {
          const { code, text: reason } = problem;
          log.warn({ scene: scene.id, exchange, code, reason }, "A step failed");
        }
        return;
      }
      case "trimmed": {
        const horizon = { id: event.horizon, context: models.context };
        return this.#withParent(async (now, tree, parent) => {
          await tree.put({ ...parent, horizon });
          return now;
        });
      }
      case "heard":
        // Saved at once, so that no crash or Retry throws the dice again.
        if (event.hearing.rulings.length > 0) this.#logbook.save();
        return;
      case "directed":
        this.#logbook.save();
        if (event.direction.plan.length === 0) {
          await this.#add({ kind: "silence", exchange, changes: this.#carried.splice(0) });
        }
        return;
      case "writing":
        this.#wordless = true;
        return stage.typing(scene);
      case "draft":
        return event.text ? this.#showDraft(event) : this.#takeDownDraft();
      case "reply":
        return this.#addReply(event);
      case "spoken":
        return this.#control.windDown();
      case "updated":
        return this.#withParent(async (now, tree, parent) => {
          if (parent.kind !== "reply") return now;
          const ledger = { ...parent.ledger, acted: [...parent.ledger.acted, ...event.acted] };
          const changes = [...parent.changes, ...event.changes];
          await tree.amend(now, { ...parent, changes, ledger, updated: true });
          return notingLabels(now, event.changes);
        });
      case "broke":
        return log.error({ err: event.error, scene: scene.id, exchange }, "A pass broke");
      case "failed":
        this.#failure = event.reason;
        return stage.dropDraft(scene.id);
    }
  }

  async #showDraft({ speaker, text }: Told<"draft">): Promise<void> {
    const { id, settings } = this.#scene;
    if (settings.stream !== "live") return;
    // The table sees no outcome that a crash could change.
    await this.#logbook.saved();
    const draft = { parent: this.#parent, speaker, text, outcomes: this.#outcomes() ?? [] };
    this.#backstage.stage.draft(id, draft);
    // First words leave for Discord before the rest of the stream is read.
    if (this.#wordless) await nextTurn();
    this.#wordless = false;
  }

  #takeDownDraft(): void {
    if (this.#wordless) return;
    const { stage } = this.#backstage;
    this.#wordless = true;
    void stage.dropDraft(this.#scene.id);
    stage.typing(this.#scene);
  }

  async #addReply({ reply }: Told<"reply">): Promise<void> {
    const { id: exchange, direction } = this.#exchange;
    const changes = [...this.#carried.splice(0), ...reply.changes];
    if (reply.turn > 0) await this.#reportStranded();
    await this.#add({ kind: "reply", ...reply, changes, exchange, outcomes: this.#outcomes() });
    // Its buttons can be pressed before the stage has finished with it.
    if (reply.turn + 1 === direction?.plan.length) this.#control.windDown();
    await this.#backstage.stage.dropDraft(this.#scene.id);
  }

  /** Another speaker undoes the last reply's update, and so any correction that rested on it. */
  async #reportStranded(): Promise<void> {
    const tree = this.#backstage.store.tree(this.#scene.id);
    const reply = await tree.get(this.#parent);
    if (!reply.changes.some(({ when }) => when === "after")) return;
    const before = await tree.stateAt(reply.parent ?? ROOT, isLaterSpeaker(reply));
    const { refused } = sift(before, changesOn(reply, true));
    for (const { change } of refused) if (isOwners(change)) await this.#handle(dropped(change));
  }

  /** They go with the exchange's first reply. */
  #outcomes(): string[] | undefined {
    const { hearing, turn, from } = this.#exchange;
    const outcomes = turn === 0 && this.#parent === from ? publicOutcomes(hearing) : [];
    return outcomes.length > 0 ? outcomes : undefined;
  }

  async #withParent(change: (scene: Scene, tree: Tree, parent: Message) => Promise<Scene>) {
    await this.#backstage.store.changeScene(this.#scene.id, async (now, tree) =>
      change(now, tree, await tree.get(this.#parent)),
    );
  }

  async #add(message: NewMessage): Promise<void> {
    const { store, clock } = this.#backstage;
    await this.#logbook.saved();
    const scene = await store.changeScene(this.#scene.id, (now, tree) => {
      // The owner's note is spent, unless no model saw it or they have left another meanwhile.
      const seen = this.#exchange.steps.length > 0;
      const note = seen && now.note === this.#exchange.note ? "" : now.note;
      const noted = notingLabels(
        { ...now, note, steering: steeringAfter(now, message, this.#exchange) },
        message.changes ?? [],
      );
      return tree.add(noted, this.#parent, message, clock.now());
    });
    this.#parent = scene.head;
    this.#logbook.noteReply(scene.head);
    this.#logbook.save();
    await this.#logbook.saved();
  }
}

function dropped({ label, op, text }: Change): ExchangeEvent {
  const problem = {
    code: "dropped",
    text: `Your correction (${op}) had nothing to apply to in this take.`,
  };
  return refusal(label, text, problem);
}

/** An X-card steers a number of exchanges, each counted at its first reply and first take. */
function steeringAfter(
  { steering }: Scene,
  message: NewMessage,
  { occasion }: Exchange,
): Scene["steering"] {
  if (!steering || message.kind !== "reply" || message.turn > 0) return steering;
  if (occasion.kind === "retake") return { ...steering, fresh: false };
  return steering.exchanges > 1
    ? { ...steering, exchanges: steering.exchanges - 1, fresh: false }
    : null;
}
