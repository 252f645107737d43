import { seededDice } from "../../../src/story/dice.ts";

export const isSummary = ({ last }) => last.includes("write a summary");

/** The length that a summary's request asks for. */
export const wordsAskedBy = ({ last }) => Number(/at most (\d+) words/i.exec(last)[1]);

const PARTS = [
  "lifted,studied,dropped,hid,mended,counted,sold,weighed,promised,asked for,returned,lost",
  "the wet,a cracked,the borrowed,a heavy,the last,a tarred,the narrow,an unmarked,the green",
  "lantern,ledger,rope,key,letter,oar,kettle,coat,map,bell,knife,basket,coin",
  "by the stove,under the stairs,on the jetty,in the rain,behind the door,at dusk",
].map((choices) => choices.split(","));

/**
 * An answer that Troupe takes for a chapter or an arc: in the third person, about the request's
 * speakers, and nearly as long as it asks. The same request gets the same answer.
 */
export function summaryFor(request) {
  const dice = seededDice(request.last);
  const pick = (choices) => choices[Math.floor(dice() * choices.length)];
  const speakers = [...request.last.matchAll(/^(\p{Lu}\p{L}+): /gmu)].map(([, name]) => name);
  const names = speakers.length > 0 ? speakers : ["The company"];
  const sentence = () => `${[names, ...PARTS].map(pick).join(" ")}.`;
  return Array.from({ length: Math.floor(wordsAskedBy(request) / 9) }, sentence).join(" ");
}
