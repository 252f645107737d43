import { avatarLink } from "../../bot/avatar.ts";
import { readSetupFile } from "../../formats/setup-file.ts";
import { quoted } from "../../lib/refusal.ts";
import { newSetup } from "../../servers/library/setups.ts";

/** Reads a set-up for storing, from its own file or a scene's. Avatar links are checked like typed ones. */
export async function readNewSetup(bytes: Uint8Array) {
  const { content, pictures, remarks } = await readSetupFile(bytes);
  const cast = content.cast.map(({ card, ...role }) => {
    const avatarUrl = avatarLink(card.avatarUrl) ?? "";
    if (card.avatarUrl && !avatarUrl) {
      remarks.push(`${quoted(card.name)}: \`avatar\` is left out: Discord cannot reach that link.`);
    }
    return { ...role, card: { ...card, avatarUrl } };
  });
  return { added: await newSetup({ content: { ...content, cast }, pictures }), remarks };
}
