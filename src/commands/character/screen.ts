import { button, buttons } from "../../bot/components.ts";
import { block, bold, literal } from "../../bot/markdown.ts";
import { lines } from "../../lib/text.ts";
import { type Character, hasProfile } from "../../servers/library/characters.ts";
import { portraitOf } from "../../servers/library/portraits.ts";
import { type Card, characterNoteOf, isNarrator } from "../../story/card.ts";
import { adviceFor } from "../fragment/advice.ts";
import { fragmentListId } from "../fragment/ids.ts";
import type { Call } from "../kit/call.ts";
import { entrySelect } from "../kit/picker.ts";
import { report } from "../kit/report.ts";
import { screen } from "../kit/screen.ts";
import { CARD_FIELDS } from "./fields.ts";
import { CARD_ACTIONS, cardActionId, characterAt } from "./ids.ts";
import { draftProfileButton, WHY_A_PROFILE } from "./profile-offer.ts";

const countsLine = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []))
    .join(", ");

function fragmentCount({ fragments, unusableFragments }: Card): string {
  const on = fragments.filter(({ enabled }) => enabled).length;
  return countsLine({ on, off: fragments.length - on, unusable: unusableFragments.length });
}

const greetingCount = ({ alternateGreetings, groupGreetings }: Card): string =>
  countsLine({ alternate: alternateGreetings.length, "for groups": groupGreetings.length });

export const characterScreen = screen({
  name: CARD_ACTIONS.card,
  access: "author",
  async layout(call, args) {
    const { store, serverId } = call;
    const { id, card } = await characterAt(call, args);
    const shown = CARD_FIELDS.filter(({ key }) => key !== "name" && key !== "avatarUrl");
    const fields = CARD_FIELDS.map(({ key, label, hint }) => ({ value: key, label, detail: hint }));
    return {
      title: card.name,
      thumbnail: (await portraitOf(store, serverId, card.portrait, "face")) ?? card.avatarUrl,
      blocks: [
        block("Narrator", isNarrator(card) ? "They voice the world and its passers-by." : ""),
        block("Fragments", fragmentCount(card)),
        block("More greetings", greetingCount(card)),
        ...shown.map(({ key, label }) => block(label, literal(card[key]))),
        block("Character's note", literal(characterNoteOf(card))),
      ],
      rows: [
        ...entrySelect("Edit a field", cardActionId("openField", id), fields),
        ...buttons(
          !hasProfile(card) && draftProfileButton(id),
          button("More greetings", cardActionId("greetings", id, 0)),
          button("Fragments", fragmentListId(id)),
          button("Upload a picture", cardActionId("openPicture", id)),
          card.portrait !== "" &&
            button("Remove the picture", cardActionId("askRemovePicture", id)),
          isNarrator(card)
            ? button("Make a character", cardActionId("setNarrator", id, "off"))
            : button("Make a narrator", cardActionId("setNarrator", id, "on")),
        ),
      ],
    };
  },
});

/** Shows a new or replaced character's card, under advice and `preview`'s blocks of Markdown. */
export async function showSavedCharacter(
  call: Call,
  { id, card }: Character,
  preview: string[] = [],
) {
  const note = lines(
    `${bold(card.name)} is ready. Bring them in with \`/cast add\`, or \`/scene start character:\`.`,
    !hasProfile(card) && `They have no public profile: draft one below. ${WHY_A_PROFILE}`,
    ...new Set(card.fragments.map((fragment) => adviceFor(fragment, call))),
  );
  const view = await characterScreen.view(call, [id]);
  const { content, files } = report([note, ...preview]);
  await call.answer.show({ ...view, content, files: [...(view.files ?? []), ...files] });
}
