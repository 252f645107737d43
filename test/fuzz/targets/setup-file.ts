import { SETUP_FILES } from "../../../src/content/setups/index.ts";
import { writeSetupFile } from "../../../src/formats/setup-file/write.ts";
import { readSetupFile } from "../../../src/formats/setup-file.ts";
import { newSetup } from "../../../src/servers/library/setups.ts";
import { setupSchema } from "../../../src/story/setup.ts";
import { FULL_CARD, figure, json } from "../../support/cards.ts";
import { worldInfo } from "../../support/lore.ts";

export default {
  async seeds() {
    const picture = `data:image/png;base64,${(await figure()).toString("base64")}`;
    const cast = [
      { card: FULL_CARD, picture, muted: true, sheet: "He hides a key." },
      { card: { name: "Pip", description: "A stowaway." }, npc: true },
    ];
    const lorebooks = [worldInfo([{ key: ["mill"], content: "Haunted." }])];
    return [SETUP_FILES.drama, { ...SETUP_FILES.drama, cast, lorebooks }].map(json);
  },
  /** Whatever is accepted must be fit to store, to export, and to import again. */
  async read(bytes) {
    const { setup, pictures } = await newSetup(await readSetupFile(bytes));
    const stored = setupSchema.parse(JSON.parse(JSON.stringify(setup)));
    const byHash = new Map(pictures.map(({ hash, full }) => [hash, full]));
    const { text } = await writeSetupFile(stored, byHash);
    return readSetupFile(Buffer.from(text)).catch((cause) => {
      throw new Error("A set-up that was accepted cannot be read back", { cause });
    });
  },
};
