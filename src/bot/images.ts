import { LRUCache } from "lru-cache";
import type { Download } from "./interactions/uploads.ts";

const FILE_LIMIT = 20 * 2 ** 20;
const PIXEL_LIMIT = 50_000_000;

/** The longest side in pixels: enough to read a map, and about 800 tokens to most models. */
const SIDE = 768;

/**
 * Fetches an attached image as a small data URL, or gives undefined. Nothing is stored: once
 * Discord's link has expired, the picture is known by its name alone.
 */
export function imageLoader(download: Download) {
  const cache = new LRUCache<string, string>({ max: 50 });
  const load = async (url: string): Promise<string | undefined> => {
    try {
      if (!cache.has(url)) {
        const bytes = await download({ name: "image", size: 0, url }, FILE_LIMIT);
        const { default: sharp } = await import("sharp");
        const small = await sharp(bytes, { limitInputPixels: PIXEL_LIMIT })
          .rotate()
          .resize(SIDE, SIDE, { fit: "inside", withoutEnlargement: true })
          .flatten({ background: "white" })
          .jpeg()
          .toBuffer();
        cache.set(url, `data:image/jpeg;base64,${small.toString("base64")}`);
      }
      return cache.get(url);
    } catch {
      return undefined;
    }
  };
  return { load, forget: () => cache.clear() };
}
