import {
  type APIEmbed,
  RESTJSONErrorCodes as Code,
  type CommandInteraction,
  type MessageComponentInteraction,
  MessageFlags,
  type ModalSubmitInteraction,
} from "discord.js";
import pLimit from "p-limit";
import type { Clock } from "../../lib/clock.ts";
import { Refusal } from "../../lib/refusal.ts";
import { clip } from "../../lib/text.ts";
import type { ComponentRow } from "../components.ts";
import { ignoring } from "../errors.ts";
import { NO_PINGS } from "../mentions.ts";
import { type Form, modalOf } from "./forms.ts";
import { sendDespitePicture } from "./refused-pictures.ts";

/** Discord waits three seconds for a first response, and the network needs its share. */
const DEFER_AFTER_MS = 1500;

export interface View {
  content?: string;
  embeds?: APIEmbed[];
  components?: ComponentRow[];
  files?: ({ name: string; text: string } | { name: string; bytes: Uint8Array })[];
}

type Answerable = CommandInteraction | MessageComponentInteraction | ModalSubmitInteraction;

function payloadOf(view: View | string) {
  const {
    content = "",
    embeds = [],
    components = [],
    files = [],
  }: View = typeof view === "string" ? { content: view } : view;
  return {
    content: clip(content, 2000),
    embeds,
    components,
    files: files.map((file) => ({
      name: file.name,
      attachment: Buffer.from("text" in file ? file.text : file.bytes),
    })),
    allowedMentions: NO_PINGS,
  };
}

/**
 * The response to one interaction. It defers by itself when the work takes too long. Its states:
 * - unanswered: Discord has been sent nothing. Only now can a form be opened.
 * - thinking: deferred with a private placeholder, which the next message fills.
 * - answered: further messages are follow-ups.
 */
export class InteractionAnswer {
  readonly #interaction: Answerable;
  readonly #stopWaiting: () => void;
  #state: "unanswered" | "thinking" | "answered" = "unanswered";
  /** Whether the message that was acted on has been sent again. */
  #redrawn = false;
  readonly #oneAtATime = pLimit(1);
  /** The form that this response opened, if any. */
  form: Form | undefined;

  constructor(interaction: Answerable, clock: Clock) {
    this.#interaction = interaction;
    // A failed deferral is ignored: the handler's own answer will fail too, and report it.
    this.#stopWaiting = clock.after(DEFER_AFTER_MS, () => this.acknowledge().catch(() => {}));
  }

  /** Tells Discord that the interaction arrived. For a button, that can be the whole answer. */
  acknowledge(): Promise<void> {
    return this.#enqueue(async () => {
      if (this.#state !== "unanswered") return;
      const source = this.#onMessage();
      await (source?.deferUpdate() ??
        this.#interaction.deferReply({ flags: MessageFlags.Ephemeral }));
      this.#state = source ? "answered" : "thinking";
    });
  }

  /** A new message that only this person sees. */
  tell(view: View | string): Promise<void> {
    return this.#send(view, async (view) => {
      await this.#clearPick();
      const payload = payloadOf(view);
      const ephemeral = { ...payload, flags: MessageFlags.Ephemeral } as const;
      if (this.#state === "unanswered") await this.#interaction.reply(ephemeral);
      else if (this.#state === "thinking") await this.#interaction.editReply(payload);
      else await this.#interaction.followUp(ephemeral);
      this.#state = "answered";
    });
  }

  /** A new message for the whole table. */
  announce(view: View | string): Promise<void> {
    return this.#enqueue(async () => {
      await this.#clearPick();
      // A public follow-up would replace the private placeholder, so that is filled first.
      if (this.#state === "thinking") await this.#interaction.editReply(payloadOf("Done."));
      if (this.#state === "unanswered") await this.#interaction.reply(payloadOf(view));
      else await this.#interaction.followUp(payloadOf(view));
      this.#state = "answered";
    });
  }

  /**
   * Replaces the private message that was acted on, or the one that `tell` first answered it with.
   * If no private message was acted on, it does what `tell` does.
   */
  show(view: View | string): Promise<void> {
    const source = this.#onMessage();
    if (!source?.message.flags.has(MessageFlags.Ephemeral)) return this.tell(view);
    return this.#send(view, async (view) => {
      const payload = { ...payloadOf(view), attachments: [] };
      await (this.#state === "unanswered" ? source.update(payload) : source.editReply(payload));
      this.#state = "answered";
      this.#redrawn = true;
    });
  }

  ask(form: Form): Promise<void> {
    return this.#enqueue(async () => {
      if (this.#state !== "unanswered" || this.#interaction.isModalSubmit()) {
        throw new Refusal("The form took too long to open. Try again.");
      }
      this.form = form;
      await this.#interaction.showModal(modalOf(form));
      this.#state = "answered";
      await this.#clearPick();
    });
  }

  /**
   * A select shows its pick until its message is sent again, and picking the same option sends
   * nothing meanwhile. Without this, a cancelled form or a refused pick could not be tried again.
   */
  async #clearPick(): Promise<void> {
    const source = this.#interaction;
    if (this.#redrawn || !source.isAnySelectMenu()) return;
    const same = { components: source.message.components, allowedMentions: NO_PINGS };
    // Discord does not promise that a message can be edited once its select has opened a form.
    const cannotEdit = ignoring(Code.UnknownMessage, Code.UnknownWebhook);
    if (this.#state === "unanswered") await source.update(same);
    else await source.editReply(same).catch(cannotEdit);
    this.#state = "answered";
    this.#redrawn = true;
  }

  #onMessage() {
    const interaction = this.#interaction;
    if (interaction.isModalSubmit()) return interaction.isFromMessage() ? interaction : undefined;
    return interaction.isMessageComponent() ? interaction : undefined;
  }

  #send(view: View | string, step: (view: View | string) => Promise<void>): Promise<void> {
    return this.#enqueue(() => sendDespitePicture(view, step));
  }

  #enqueue(step: () => Promise<void>): Promise<void> {
    this.#stopWaiting();
    return this.#oneAtATime(step);
  }
}
