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

const COMMONEST = words(
  "the,and,a,of,to,she,in,he,her,was,it,you,that,his,with,on,at,not,for,had,but,as,they,from,said,into,door,hand,eyes,looks,back,night,voice,light,water,old,turns,room,road,fire",
);
const SYLLABLES = words(
  "ba,cor,del,fen,gra,hul,ith,jo,kel,lum,mor,nal,os,pra,quin,rud,sto,tev,ur,vam,wen,yl,zan,bri,cha,dro,ep,fla,gim,hok",
);
const VOCABULARY = 50_000;

/** Prose whose nth commonest word comes about once for every n of the commonest, as in real text. */
export class VariedProse extends Prose {
  word() {
    const rank = Math.floor(VOCABULARY ** this.dice()) - 1;
    const digits = [...rank.toString(SYLLABLES.length)];
    return (
      COMMONEST[rank] ?? digits.map((it) => SYLLABLES[parseInt(it, SYLLABLES.length)]).join("")
    );
  }

  sentence() {
    const length = 6 + Math.floor(this.dice() * 14);
    const text = Array.from({ length }, () => this.word()).join(" ");
    const sentence = `${text[0].toUpperCase()}${text.slice(1)}.`;
    return this.dice() < 0.4 ? `"${sentence}"` : sentence;
  }
}

/** In tokens. A reply fits one post. */
export const MESSAGE = 50;
export const REPLY = 350;
