import pLimit from "p-limit";
import sharp, { type Sharp } from "sharp";
import { sha256 } from "../lib/digest.ts";
import { Refusal } from "../lib/refusal.ts";
import type { Portrait } from "../story/card.ts";
import { withTextChunks } from "./png.ts";
import { binaryKindOf } from "./signature.ts";

export const PICTURE_FILE_LIMIT = 20 * 2 ** 20;
const MEGAPIXEL_LIMIT = 40;
const SIDE_LIMIT = 16_384;

const FULL_SIZE = 1024;
const FACE_SIZE = 128;

// No picture is read twice, so a cache would only hold on to people's uploads.
sharp.cache(false);

/** A picture that cannot be decoded, as against one that is over a limit. */
export class UnreadablePicture extends Refusal {}

/** One picture at a time bounds memory, and leaves some of Node's few threads to the database. */
const oneAtATime = pLimit(1);

/** Decodes an uploaded picture, and scales it to a full portrait and a square face. */
export const readPortrait = (bytes: Uint8Array): Promise<Portrait> => oneAtATime(toPortrait, bytes);

const fittedPng = (image: Sharp, side: number) =>
  image
    .resize(side, side, { fit: "inside", withoutEnlargement: true })
    .png({ adaptiveFiltering: true })
    .toBuffer();

async function toPortrait(bytes: Uint8Array): Promise<Portrait> {
  const kind = binaryKindOf(bytes);
  // sharp would also take SVG, which can refer to other files.
  if (!kind || kind === "zip") {
    throw new UnreadablePicture("That picture is not a PNG, JPEG, WebP, GIF or AVIF file.");
  }
  const picture = kind === "PNG" ? withTextChunks(bytes, {}) : bytes;
  try {
    const image = sharp(picture, { failOn: "error", limitInputPixels: false });
    const { width, height } = await image.metadata();
    if (width * height > MEGAPIXEL_LIMIT * 1e6 || Math.max(width, height) > SIDE_LIMIT) {
      throw new Refusal(
        `That picture is ${width} × ${height} pixels. Scale it down to ${MEGAPIXEL_LIMIT} megapixels and ${SIDE_LIMIT} a side at most.`,
      );
    }
    const full = await fittedPng(image.autoOrient(), FULL_SIZE);
    // Cards are mostly standing figures, whose face is at the top.
    const face = await sharp(full).resize(FACE_SIZE, FACE_SIZE, { position: "top" }).toBuffer();
    return { hash: sha256(full, "hex").slice(0, 24), full, face };
  } catch (cause) {
    if (cause instanceof Refusal) throw cause;
    throw new UnreadablePicture(`That ${kind} picture is damaged or cut short.`, { cause });
  }
}

/** A stored picture with no side over `side` pixels. Reading it again gives the same PNG. */
export const scaledPicture = (png: Uint8Array, side: number): Promise<Uint8Array> =>
  oneAtATime(() => fittedPng(sharp(png), side));

/** A plain PNG, for exporting a card that has no picture. */
export function placeholderPicture(): Promise<Uint8Array> {
  const create = { width: 400, height: 600, channels: 3, background: "#3b3552" } as const;
  return sharp({ create }).png().toBuffer();
}
