import type { Capacity } from "../models/chat.ts";
import { estimateTokens } from "../models/tokens.ts";
import { ofType } from "../story/fragments/in-scene.ts";
import { valueIn } from "../story/state/state.ts";
import { roomForEditing } from "./editor/room.ts";
import { roomForLore } from "./lore.ts";
import { replyTokens } from "./prompt/budget.ts";
import { Script } from "./prompt/script.ts";
import { sheetsAreShared } from "./prompt/sheets.ts";
import type { Snapshot } from "./snapshot.ts";
import { slotsIn } from "./state/request.ts";

/** What a task takes besides sheets, state and lore. */
const TASK_TOKENS = 500;

/** The tokens that history may take in the largest call of an exchange. */
export function roomForHistory(snapshot: Snapshot, capacity: Capacity): number {
  const { context } = capacity;
  const { cast, fragments, players } = snapshot;
  const size = (texts: readonly string[]) => estimateTokens(texts.join());
  const cards = cast.map(({ sheet, card }) =>
    size([
      sheetsAreShared(snapshot) ? "" : sheet + card.personality + card.scenario + card.examples,
      cast.length > 1 ? card.systemPrompt : "",
      card.postHistory,
    ]),
  );
  const on = fragments.filter(({ enabled }) => enabled);
  // The Writer reads a card and the Agent reads descriptions, never both in one call.
  const task = Math.max(...cards, size(on.map(({ description }) => description)));
  const read = ofType(on, "state").filter((it) => it.inject !== "off" || it.update !== "manual");
  const state = size(
    read.flatMap((it) => slotsIn(snapshot, it)).map(({ id }) => valueIn(snapshot.state, id)),
  );
  const tail = TASK_TOKENS + task + state + size(players.map(({ description }) => description));
  const spare =
    replyTokens(context) / 2 + roomForEditing(snapshot, context) + roomForLore(snapshot, capacity);
  return new Script(snapshot, capacity).room("") - tail - spare;
}
