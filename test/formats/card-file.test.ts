import { deflateSync } from "node:zlib";
import { Zip, ZipDeflate } from "fflate";
import { expect, test } from "vitest";
import { readCardFile } from "../../src/formats/card-file.ts";
import { readPortrait } from "../../src/formats/portrait.ts";
import { Refusal } from "../../src/lib/refusal.ts";
import { chunk, figure, icon, json, looks, TEXTS, v3, withChunks, zip } from "../support/cards.ts";

const { tEXt } = TEXTS;
const MIB = 2 ** 20;
const png = await figure();
const blue = await figure("#0000ff");
const jpeg = await figure("#00ff00", { format: "jpeg" });
const named = (name) => v3({ name });
const inPng = (...chunks) => withChunks(png, chunks);
const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));

test.each(Object.keys(TEXTS).flatMap((type) => [true, false].map((early) => [type, early])))(
  "reads a %s chunk (before the picture: %s)",
  async (type, early) => {
    const file = await readCardFile(
      withChunks(png, [TEXTS[type]("Chara", named("Zoë 😀"))], { early }),
    );
    expect(file).toMatchObject({ card: { name: "Zoë 😀" }, format: "V3 PNG", remarks: [] });
    expect(await looks(file.picture.face)).toBe("128x128 #ff0000");
  },
);

test("ccv3 beats chara, and the first of two beats the second", async () => {
  const file = inPng(tEXt("chara", named("A")), tEXt("CCV3", named("B")), tEXt("ccv3", named("C")));
  expect((await readCardFile(file)).card.name).toBe("B");
});

test("a broken ccv3 gives way to chara, and that is said", async () => {
  const file = await readCardFile(inPng(tEXt("ccv3", Buffer.from("{")), tEXt("chara", named("A"))));
  expect(file.card.name).toBe("A");
  expect(file.remarks).toEqual([expect.stringMatching(/older copy.*cut short/)]);
});

test("a card outlives a picture that is cut short, and that is said", async () => {
  const file = await readCardFile(
    withChunks(png, [tEXt("chara", v3())], { early: true }).subarray(0, -40),
  );
  expect(file).toMatchObject({ card: { name: "Brask" }, picture: undefined });
  expect(file.remarks).toEqual([expect.stringMatching(/left out.*damaged/)]);
});

/** As RisuAI writes them: sizes follow the data. */
function streamedZip(files) {
  const parts = [];
  const writer = new Zip((_, part) => parts.push(part));
  for (const [name, bytes] of Object.entries(files)) {
    const entry = new ZipDeflate(name);
    writer.add(entry);
    entry.push(bytes, true);
  }
  writer.end();
  return Buffer.concat(parts);
}

const charx = {
  "x/main.png": png,
  "x/Main.png": blue,
  "card.json": json(
    v3({ assets: [icon("embeded://x/main.png", "sad"), icon("embeded://x/Main.png")] }),
  ),
};

test.each([
  ["deflated", zip(charx)],
  ["stored", zip(charx, 0)],
  ["streamed", streamedZip(charx)],
  ["in a folder", zip({ brask: charx })],
  ["behind a JPEG", Buffer.concat([jpeg, zip(charx)])],
])("reads a CHARX that is %s, with its main icon", async (_, bytes) => {
  const { card, picture, remarks } = await readCardFile(bytes);
  expect(await looks(picture.face)).toBe("128x128 #0000ff");
  expect(card.unread.assets[1].uri).toBe("ccdefault:");
  expect(remarks).toEqual([expect.stringContaining("other pictures")]);
});

const dataUrl = `data:image/png;base64,${blue.toString("base64")}`;

test.each([v3({ assets: [icon(dataUrl)] }), v3({}, { avatar: dataUrl })])(
  "a picture in a data URL moves out of the card (%#)",
  async (source) => {
    const { card, picture } = await readCardFile(json(source));
    expect(await looks(picture.face)).toBe("128x128 #0000ff");
    expect(JSON.stringify(card)).not.toContain("base64");
  },
);

test.each([
  ["http://127.0.0.1:1/a.png", /a link, which Troupe does not fetch/],
  ["embeded://gone.png", /not in the file/],
  [`data:image/svg+xml;base64,${btoa('<svg width="9" height="9"/>')}`, /not a PNG, JPEG/],
])("the icon %s gives no picture", async (uri, remark) => {
  const file = await readCardFile(json(v3({ assets: [icon(uri)] })));
  expect(file).toMatchObject({ picture: undefined, remarks: [expect.stringMatching(remark)] });
});

function flipped(bytes, at) {
  const copy = Buffer.from(bytes);
  copy[at] ^= 1;
  return copy;
}

/** A picture that claims a size without holding it. */
function claiming(width, height) {
  const header = Buffer.from(png.subarray(16, 29));
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const start = [png.subarray(0, 8), chunk("IHDR", header), tEXt("chara", v3())];
  return Buffer.concat([...start, png.subarray(33)]);
}

const decision = { field_type: "decision", decision_instructions: "x".repeat(200_000) };

test.each([
  [/no card data; it may have been re-saved by an image host/, () => png],
  [/JPEG picture has no card data/, () => jpeg],
  [/cut short before any card data/, () => inPng(tEXt("chara", v3())).subarray(0, -30)],
  [/card data in that PNG is damaged/, () => inPng(flipped(tEXt("chara", v3()), 100))],
  [/card data in that PNG is damaged/, () => inPng(chunk("zTXt", "chara\0\0junk"))],
  [/card inside that PNG cannot be read as JSON/, () => inPng(tEXt("chara", Buffer.from("{,")))],
  [/no `card.json`/, () => zip({ "brask.png": png })],
  [/damaged, cut short/, () => zip({ "card.json": json(v3()) }).subarray(0, 60)],
  [/text is larger than the 10 MiB/, () => Buffer.alloc(10 * MIB + 1, " ")],
  [
    /text is larger than the 10 MiB/,
    () => inPng(chunk("zTXt", "chara\0\0", deflateSync(Buffer.alloc(16 * MIB)))),
  ],
  [/unpacks to more than 10 MiB/, () => streamedZip({ "card.json": Buffer.alloc(11 * MIB) })],
  [/more than 20,000 files/, () => zip({ ...many(20_001, () => Buffer.of()) }, 0)],
  [/more than 50,000 chunks/, () => inPng(Buffer.alloc(12 * 50_000, chunk("tEXt")))],
  [/8000 × 5001 pixels/, () => claiming(8000, 5001)],
  [/16385 × 1 pixels/, () => claiming(16_385, 1)],
  [/300,000 values/, () => json(v3({ more: many(31, () => many(10_000, () => 0)) }))],
  [/10,000 items/, () => json(v3({ tags: many(10_001, String) }))],
  [/more than 200 greetings/, () => json(v3({ alternate_greetings: many(201, String) }))],
  [/`scenario` is over 100,000/, () => json(v3({ scenario: "x".repeat(100_001) }))],
  [
    /`depth_prompt` is over/,
    () => json(v3({ extensions: { depth_prompt: { prompt: "x".repeat(100_001) } } })),
  ],
  [
    /decisions together/,
    () => json(v3({ extensions: { orb: { fragments: { interactive: [decision] } } } })),
  ],
])("refuses with %s", async (message, make) => {
  const error = await readCardFile(make()).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Refusal);
  expect(error.message).toMatch(message);
});

test.each(["png", "jpeg", "webp", "gif", "avif"])(
  "a large %s is stored bounded, and storing that again changes nothing",
  async (format) => {
    const { hash, full } = await readPortrait(
      await figure("#ff0000", { width: 64, height: 2048, format }),
    );
    expect(await looks(full)).toMatch(/^32x1024 /);
    expect((await readPortrait(full)).hash).toBe(hash);
  },
);
