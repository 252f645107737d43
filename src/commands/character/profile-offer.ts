import { button, buttons } from "../../bot/components.ts";
import { nameList } from "../../bot/markdown.ts";
import { clip } from "../../lib/text.ts";
import { refusalReason } from "../../scenes/access.ts";
import { type Character, hasProfile } from "../../servers/library/characters.ts";
import type { Call } from "../kit/call.ts";
import { cardActionId } from "./ids.ts";

export const WHY_A_PROFILE = "In a group, it tells the Director and the cast who they are.";

export const draftProfileButton = (id: string, label = "Draft a public profile") =>
  button(label, cardActionId("draftProfile", id), "primary");

/** Privately offers a draft for each of these characters who has no profile, to one who may edit. */
export async function offerProfiles(call: Call, characters: readonly Character[]): Promise<void> {
  const without = characters.filter(({ card }) => !hasProfile(card));
  if (without.length === 0 || refusalReason("author", call.actor, undefined)) return;
  const several = without.length > 1;
  const names = nameList(without.map(({ card }) => card));
  await call.answer.tell({
    content: `${names} ${several ? "have" : "has"} no public profile. ${WHY_A_PROFILE}`,
    components: buttons(
      ...without.map(({ id, card }) =>
        draftProfileButton(id, several ? `Draft one for ${clip(card.name, 60)}` : undefined),
      ),
    ),
  });
}
