import { constants, gunzipSync } from "node:zlib";
import { quoted, Refusal } from "../lib/refusal.ts";
import { isGzip } from "./signature.ts";

// Files that Troupe sends and no command reads: exports of stored data, and single parts of any export.

const DATA_EXPORT = /^\W{0,9}(?:format":\s*\d+,[^[{]*"servers"|serverId":\s*"\d+",\s*"memberId")/;
const DATA_EXPORT_NAME = /^(?:troupe-server|my-troupe-data)\.json\.gz/;
const PART_NAME = /\.gz\.\d{3,}$/;

const notForImport = () =>
  new Refusal(
    "That file is a record of stored data, from `/server export` or `/privacy`, and no command imports it. To move something, use `/scene export`, `/setup export`, `/character export`, `/lore export` or `/fragment export`.",
  );

/** How a file's text begins, also if it is gzipped and cut short. */
export function textOpeningOf(bytes: Uint8Array): string {
  const start = Buffer.from(bytes.subarray(0, 1024));
  try {
    const text = isGzip(start) ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }) : start;
    return text.toString("latin1", 0, 200);
  } catch {
    // Whoever goes on to read a damaged file says so.
    return "";
  }
}

/** Refuses a file from `/server export` or `/privacy`, whose keys look like a chat's. */
export function refuseDataExport(bytes: Uint8Array): void {
  if (DATA_EXPORT.test(textOpeningOf(bytes))) throw notForImport();
}

/** Refuses a part of an export. Only its name tells what it is, since it starts at any byte. */
export function refuseExportPart(name: string): void {
  if (DATA_EXPORT_NAME.test(name)) throw notForImport();
  if (!PART_NAME.test(name)) return;
  throw new Refusal(
    `${quoted(name)} is one part of a file. Join all its parts in order, and upload the result.`,
  );
}
