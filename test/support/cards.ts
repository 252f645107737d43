import { crc32, deflateSync } from "node:zlib";
import { zipSync } from "fflate";
import sharp from "sharp";
import { cardFrom } from "../../src/formats/card.ts";
import { CARD_JSON_LIMITS, readJsonFile } from "../../src/formats/json.ts";

export const json = (value) => Buffer.from(JSON.stringify(value));
export const readCard = (bytes) => cardFrom(readJsonFile(bytes, CARD_JSON_LIMITS)).card;
export const upload = (data, name = "card.png") => ({ file: { name, data } });

export const v3 = (data, outer = {}) => ({
  spec: "chara_card_v3",
  spec_version: "3.0",
  ...outer,
  data: { name: "Brask", ...data },
});

/** A figure whose head, the top square, has one colour, and whose body is black. */
export function figure(colour = "#ff0000", { width = 40, height = 80, format = "png" } = {}) {
  const patch = (rows, background) => ({
    create: { width, height: rows, channels: 3, background },
  });
  const head = { input: patch(Math.min(width + 8, height), colour), gravity: "north" };
  return sharp(patch(height, "#000000")).composite([head]).toFormat(format).toBuffer();
}

/** A picture's size and average colour, such as "128x128 #ff0000". */
export async function looks(picture) {
  const { width, height } = await sharp(picture).metadata();
  const { channels } = await sharp(picture).stats();
  const colour = Buffer.from(channels.slice(0, 3).map(({ mean }) => Math.round(mean)));
  return `${width}x${height} #${colour.toString("hex")}`;
}

export function chunk(type, ...parts) {
  const body = Buffer.concat([type, ...parts].map((part) => Buffer.from(part)));
  const whole = Buffer.alloc(body.length + 8);
  whole.writeUInt32BE(body.length - 4);
  body.copy(whole, 4);
  whole.writeUInt32BE(crc32(body), body.length + 4);
  return whole;
}

const base64 = (card) => (Buffer.isBuffer(card) ? card : json(card)).toString("base64");

/** Each way to write a card into a chunk. */
export const TEXTS = {
  tEXt: (keyword, card) => chunk("tEXt", `${keyword}\0`, base64(card)),
  zTXt: (keyword, card) => chunk("zTXt", `${keyword}\0\0`, deflateSync(base64(card))),
  iTXt: (keyword, card) => chunk("iTXt", `${keyword}\0\0\0en\0Card\0`, base64(card)),
  "packed iTXt": (keyword, card) =>
    chunk("iTXt", `${keyword}\0\x01\0\0\0`, deflateSync(base64(card))),
};

const AFTER_HEADER = 33;
const BEFORE_END = -12;

export function withChunks(png, chunks, { early = false } = {}) {
  const at = early ? AFTER_HEADER : BEFORE_END;
  return Buffer.concat([png.subarray(0, at), ...chunks, png.subarray(at)]);
}

export const pngCard = async (card, colour) =>
  withChunks(await figure(colour), [TEXTS.tEXt("ccv3", card)]);

export const zip = (files, level = 6) =>
  Buffer.from(zipSync(files, { level, mtime: new Date(2026, 0, 5) }));

export const icon = (uri, name = "main") => ({ type: "icon", name, uri, ext: "png" });

/** A card that uses every field. */
export const FULL_CARD = v3(
  {
    nickname: "Bo",
    description: "{{char}} rows the night ferry.\nHe says “aye” and little else.",
    personality: "Gruff",
    scenario: "Fog on the river",
    first_mes: "Fare?",
    alternate_greetings: ["Mind the step."],
    group_only_greetings: ["All aboard."],
    mes_example: "<START>\n{{char}}: Aye.",
    system_prompt: "{{original}} Be brief.",
    post_history_instructions: "Stay gruff.",
    creator_notes: "Café hours only",
    tags: ["river", "night"],
    creator: "Ana",
    character_version: "2",
    creation_date: 1_700_000_000,
    assets: [icon("embeded://assets/main.png")],
    character_book: {
      scan_depth: 2,
      entries: [{ keys: ["oar"], content: "It is ash.", enabled: true, position: "before_char" }],
    },
    extensions: {
      depth_prompt: { prompt: "He limps.", depth: 4, role: "system" },
      orb: {
        fragments: {
          mood: [{ id: "surly", label: "Surly", prompt_text: "Grumble." }],
          interactive: [
            { id: "fare", label: "Fare", field_type: "state", state_mode: "entries" },
            {
              id: "bribe",
              label: "Bribe",
              field_type: "decision",
              decision_type: "choice",
              decision_resolution: "argmax",
              decision_state_template: "{{last_message}}",
              decision_instructions: "Does he take it?",
              decision_criteria: { takes: "He does", balks: "He does not" },
              decision_outputs: { takes: "", balks: "He spits." },
            },
          ],
        },
      },
    },
  },
  { talkativeness: "0.5" },
);
