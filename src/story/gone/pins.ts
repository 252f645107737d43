import type { TypedPin } from "../memory/pins.ts";
import { type GoneWords, tellingWords } from "./words.ts";

/** A pin repeats a reply if the reply has this share of its telling words, and at least two. */
const REPEATED_SHARE = 2 / 3;

function repeats(text: string, replyWords: readonly string[]): boolean {
  const words = tellingWords(text);
  const shared = words.filter((word) => replyWords.includes(word)).length;
  return shared >= Math.max(2, words.length * REPEATED_SHARE);
}

/**
 * A typed pin once the X-card has struck a reply. One that repeats the reply loses its words. One
 * that was typed while the reply was the latest may put it in other words, so it is set aside.
 */
function afterStrike(pin: TypedPin, { message, words = [] }: GoneWords): TypedPin {
  if (message > pin.lastRead) return pin;
  if (repeats(pin.text, words)) return { ...pin, struck: true, text: "" };
  return message > pin.message ? { ...pin, struck: true } : pin;
}

/** `gone` may hold any words that have left the story. Only those of struck replies count. */
export const pinAfterStrikes = (pin: TypedPin, gone: readonly GoneWords[]): TypedPin =>
  gone.filter(({ quoteDigest, phrases }) => quoteDigest && !phrases).reduce(afterStrike, pin);
