import { seededDice } from "../../src/story/dice.ts";

const WORDS =
  `the a of and she he it was had lantern river rope ferry bank mist oar coin ledger cold
  slowly waited turned looked under across toward before against bell water hand voice door`.split(
    /\s+/,
  );

/** Makes seeded sentences that mean nothing, about as many characters long as asked. */
export function proseMaker(seed) {
  const dice = seededDice(seed);
  const word = () => WORDS[Math.floor(dice() * WORDS.length)];
  return (length) => {
    let text = "";
    while (text.length < length) {
      const words = Array.from({ length: 5 + Math.floor(dice() * 9) }, word).join(" ");
      const sentence = `${words[0].toUpperCase()}${words.slice(1)}.`;
      const markup = ["", "", '"', "*"][Math.floor(dice() * 4)];
      text += markup + sentence + markup + (dice() < 0.15 ? "\n\n" : " ");
    }
    return text.trim();
  };
}

/** In characters: about 60 and 400 tokens. A reply fits one post. */
export const MESSAGE = 210;
export const REPLY = 1400;
