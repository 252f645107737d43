import { readCardFile } from "../../../src/formats/card-file.ts";
import { FULL_CARD, figure, json, zip } from "../../support/cards.ts";

export default {
  async seeds() {
    const picture = await figure("#ff0000", { format: "webp" });
    const files = { "assets/main.png": picture, "card.json": json(FULL_CARD) };
    const preview = await figure("#00ff00", { format: "jpeg" });
    return [zip(files), zip(files, 0), zip({ brask: files }), Buffer.concat([preview, zip(files)])];
  },
  read: readCardFile,
};
