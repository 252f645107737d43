import { seededDice } from "../../src/story/dice.ts";

const words = (list) => list.split(",");

const WHO = words("She,The ferryman,A stranger,Her brother,The old cook,Somebody,The clerk,A boy");
const DOES = words("lifts,studies,drops,hides,mends,counts,pushes aside,weighs,pockets,turns over");
const LOOKS = words("wet,cracked,borrowed,heavy,last,tarred,narrow,unmarked,green,half-burnt,cold");
const THINGS = words("lantern,ledger,rope,key,letter,oar,kettle,coat,map,bell,knife,basket,coin");
const WHERE = words(
  "by the stove,under the stairs,on the jetty,in the rain,behind the door,at dusk",
);
const SAYS = words("Nobody asked for,I never saw,You owe me,We could sell,Keep away from,Bring me");

/** Seeded prose that seldom repeats a sentence, so that no cache is helped by chance. */
export class Prose {
  constructor(seed) {
    this.dice = seededDice(seed);
  }

  pick(choices) {
    return choices[Math.floor(this.dice() * choices.length)];
  }

  sentence() {
    const thing = `the ${this.pick(LOOKS)} ${this.pick(THINGS)} ${this.pick(WHERE)}`;
    return this.dice() < 0.4
      ? `"${this.pick(SAYS)} ${thing}."`
      : `*${this.pick(WHO)} ${this.pick(DOES)} ${thing}.*`;
  }

  /** A few words, as a Director is asked for. */
  cue() {
    return `Answer about the ${this.pick(LOOKS)} ${this.pick(THINGS)}.`;
  }

  /** At least this many tokens of four bytes, and less than a sentence more. */
  of(tokens, { paragraphs = false } = {}) {
    let text = this.sentence();
    for (let count = 1; text.length < tokens * 4; count++) {
      text += (paragraphs && count % 12 === 0 ? "\n\n" : " ") + this.sentence();
    }
    return text;
  }
}

/** In tokens. A reply fits one post. */
export const MESSAGE = 50;
export const REPLY = 350;
