import { crc32 } from "node:zlib";
import { readCardFile } from "../../../src/formats/card-file.ts";
import { FULL_CARD, figure, TEXTS, v3, withChunks } from "../../support/cards.ts";

/** Without this, nearly all damage would end at a checksum. */
function repairChecksums(png) {
  for (let at = 8; at + 12 <= png.length; ) {
    const end = at + 8 + png.readUInt32BE(at);
    if (end + 4 > png.length) break;
    png.writeUInt32BE(crc32(png.subarray(at + 4, end)), end);
    at = end + 4;
  }
  return png;
}

export default {
  async seeds() {
    const png = await figure();
    return Object.values(TEXTS).flatMap((text) => [
      withChunks(png, [text("chara", v3({}))], { early: true }),
      withChunks(png, [text("chara", v3({})), text("ccv3", FULL_CARD)]),
    ]);
  },
  read: (bytes) => readCardFile(repairChecksums(bytes)),
};
