import { block, bold, literal } from "../../bot/markdown.ts";
import { counted, formatNumber, lines, percent } from "../../lib/text.ts";
import { typedPinById } from "../../scenes/inspector/traced-pins.ts";
import { referredTo } from "../../scenes/memory/references.ts";
import type { Store } from "../../storage/store.ts";
import type { Exchange } from "../../story/exchange.ts";
import type { RecalledPassage, RecalledPin } from "../../story/memory/record.ts";
import { firstFew } from "../kit/report.ts";
import { showShort } from "./blocks.ts";

const PARTIAL =
  "-# The story was still being indexed, so its oldest part was not searched this time.";

const wordList = (words: readonly string[]) => words.map((word) => `“${literal(word)}”`).join(", ");

async function pinLine(store: Store, sceneId: string, { id, words, noRoom }: RecalledPin) {
  const pin = await typedPinById(store, sceneId, id);
  if (!pin) return `Pin #${id}, which has since been removed.`;
  const remarks = [
    `By ${literal(pin.name)}`,
    pin.character && `for ${literal(pin.character.name)} alone`,
    pin.always ? "always" : `has ${wordList(words)}`,
    noRoom && "left out, since there was no room",
  ];
  return `${bold(`Pin #${id}`)}: ${showShort(pin.text)}\n-# ${remarks.filter(Boolean).join(" · ")}`;
}

function whyRecalled({ words, byMeaning, score, pin }: RecalledPassage): string {
  const quoted = wordList(words);
  if (pin !== undefined) return `pin #${pin}${quoted && ` · has ${quoted}`}`;
  const why = [quoted && `has ${quoted}`, byMeaning && "is close in meaning"].filter(Boolean);
  return `${why.join(" and ") || "stands near a match"} · ${percent(score)} of the best score`;
}

async function passageLine(store: Store, sceneId: string, recalled: RecalledPassage) {
  const passage = await referredTo(store, sceneId, recalled);
  if (!passage) return `A passage that has since been changed or removed: ${whyRecalled(recalled)}`;
  const { speaker, text, depth, at } = passage;
  const place = `Message ${formatNumber(depth)}, <t:${Math.floor(at / 1000)}:D>`;
  return `${bold(speaker || "A chapter")}: ${showShort(text)}\n-# ${place} · ${whyRecalled(recalled)}`;
}

/** What was recalled, from where and why, best first. It names up to `most` passages. */
export async function recallBlock(
  store: Store,
  sceneId: string,
  { recall }: Exchange,
  most = Infinity,
): Promise<string> {
  if (!recall) return "";
  const { passages, pins = [], found, partial } = recall;
  const pinRows = await Promise.all(pins.slice(0, most).map((it) => pinLine(store, sceneId, it)));
  const rows = await Promise.all(
    passages.slice(0, most).map((it) => passageLine(store, sceneId, it)),
  );
  const leftOut = found - passages.length;
  return block(
    "Recalled",
    lines(
      firstFew(pinRows, String, most, pins.length),
      firstFew(rows, String, most, passages.length),
      found + pins.length === 0 && "Nothing old matched this round well.",
      leftOut > 0 && `-# There was no room for ${counted(leftOut, "more passage")}.`,
      partial && PARTIAL,
    ),
  );
}
