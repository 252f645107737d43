import { button, buttons } from "../../bot/components.ts";
import { bold, literal } from "../../bot/markdown.ts";
import { Refusal } from "../../lib/refusal.ts";
import {
  correctState,
  holdCorrection,
  purgeState,
  takeHeldCorrection,
} from "../../scenes/actions/corrections.ts";
import { Busy } from "../../scenes/exchange/slots.ts";
import { assertPurgeable, type FragmentState } from "../../scenes/state.ts";
import type { Correction } from "../../story/state/corrections.ts";
import { changeSchema, STATE_TEXT_LIMIT } from "../../story/state/state.ts";
import type { CallWith } from "../kit/call.ts";
import { confirm } from "../kit/confirm.ts";
import { action } from "../kit/declare.ts";
import { handleOf, standingAt } from "./address.ts";
import { entryOf } from "./options.ts";
import { BEGIN_CHANGE, fragmentScreen, stateScreen } from "./screens.ts";

type Owners = CallWith<"owner">;

/** Makes a correction and shows its fragment. At a busy moment it is kept behind a Retry button. */
export async function correct(call: Owners, exchange: string | number, wanted: Correction) {
  const { store, answer } = call;
  try {
    const scene = await correctState(call, call.scene.id, wanted);
    await fragmentScreen.open(
      { ...call, scene },
      [scene.id, exchange, handleOf({ id: wanted.fragment })],
      "Saved.",
    );
  } catch (error) {
    if (!(error instanceof Busy)) throw error;
    const ticket = await holdCorrection(store, call.scene.id, wanted);
    const typed = wanted.text && `\n>>> ${literal(wanted.text)}`;
    await answer.show({
      content: `State cannot be changed while a reply is being generated. Press Retry once it has finished.${typed}`,
      components: buttons(
        button("Retry", retry.id(call.scene.id, exchange, ticket), { style: "primary" }),
      ),
    });
  }
}

const retry = action({
  name: "state-retry",
  access: "owner",
  async run(call, { args: [sceneId = "", exchange = "0", ticket = ""] }) {
    const wanted = await takeHeldCorrection(call.store, sceneId, ticket);
    try {
      await correct(call, exchange, wanted);
    } catch (error) {
      // The button is still there, to be pressed once the cause is put right.
      if (error instanceof Refusal) await holdCorrection(call.store, sceneId, wanted, ticket);
      throw error;
    }
  },
});

function opOf(typed: string | undefined): Correction["op"] {
  const op = changeSchema.shape.op.safeParse(typed).data;
  if (!op) throw new Refusal("Troupe does not know that change. Run `/state show` again.");
  return op;
}

const save = action({
  name: "state-save",
  access: "owner",
  async run(call, { args: [, exchange = "0", handle, op, entry = ""], texts }) {
    const { id } = await standingAt(call, handle);
    await correct(call, exchange, { fragment: id, op: opOf(op), entry, text: texts.text ?? "" });
  },
});

const reallyPurge = action({
  name: "state-purge",
  access: "owner",
  async run(call, { args: [sceneId = "", exchange = "0", handle] }) {
    const standing = await standingAt(call, handle);
    assertPurgeable(standing);
    const scene = await purgeState(call, sceneId, standing.id);
    await stateScreen.open(
      { ...call, scene },
      [sceneId, exchange],
      `${bold(standing.label)} is gone from every branch.`,
    );
  },
});

export function askToPurge(call: Owners, exchange: string | number, standing: FragmentState) {
  assertPurgeable(standing);
  return confirm(
    call,
    `Delete the saved state of ${bold(standing.label)}, and its history, from every branch of this scene? It cannot be brought back.`,
    "Delete saved state",
    reallyPurge.id(call.scene.id, exchange, handleOf(standing)),
  );
}

const begin = action({
  name: BEGIN_CHANGE,
  access: "owner",
  async run(call, { args: [sceneId = "", exchange = "0", handle = "", kind], picked }) {
    const standing = await standingAt(call, handle);
    if (kind === "purge") return askToPurge(call, exchange, standing);
    const op = opOf(kind);
    if (op === "clear" || op === "retire") {
      return correct(call, exchange, { fragment: standing.id, op, entry: picked, text: "" });
    }
    const lone = op === "set" && standing.entries.length === 1 ? standing.entries[0] : undefined;
    const value = (op === "edit" ? entryOf(standing, picked) : lone)?.text;
    const hint = `Up to ${STATE_TEXT_LIMIT} characters.`;
    await call.answer.ask({
      id: save.id(sceneId, exchange, handle, op, picked),
      title: standing.label,
      // The box counts some characters twice, so the limit itself is checked on saving.
      fields: [
        {
          key: "text",
          kind: "text",
          label: "Text",
          hint,
          value,
          max: 2 * STATE_TEXT_LIMIT,
          required: true,
        },
      ],
    });
  },
});

export const changeActions = [begin, save, retry, reallyPurge];
