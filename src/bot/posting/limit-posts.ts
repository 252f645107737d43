import type { PostedState } from "../../storage/posted-state.ts";
import { explainLimit, type LimitHit } from "../../story/limits.ts";
import { isKnownMember } from "../../story/players.ts";
import { isOpen, type Scene } from "../../story/scene.ts";

const PREFIX = "limit/";

function textOf(hit: LimitHit): string {
  if (hit.memberId === undefined)
    return `-# ${explainLimit(hit)} What you write is kept until then.`;
  const who = isKnownMember(hit.memberId) ? `<@${hit.memberId}> ` : "";
  return `-# ${who}${explainLimit(hit)} What you write is kept, and answered then or along with another player's message.`;
}

/** A status post for each limit that holds a round back, and an empty text for each lifted one. */
export function limitPosts(scene: Scene, posted: PostedState | undefined): Record<string, string> {
  const shown = Object.keys(posted?.statusPosts ?? {}).filter((name) => name.startsWith(PREFIX));
  const hits = isOpen(scene) ? (scene.hits ?? []) : [];
  return Object.fromEntries([
    ...shown.map((name) => [name, ""]),
    ...hits.map((hit) => [`${PREFIX}${hit.limit}/${hit.memberId ?? ""}`, textOf(hit)]),
  ]);
}
