import { seededDice } from "../../src/story/dice.ts";
import { jsonl } from "../support/chats.ts";

// An invented campaign as a SillyTavern chat: three carters take salt from the coast to a mountain
// town. Its days are put together from parts, and a few things that matter are planted early.

export const GUIDE = "Oda";

/**
 * Each is one exchange of the chat, and a later `question` that only its `reply` answers. A reply
 * to the question is right if it matches `answer`.
 */
const PLANTED = [
  {
    line: "Ben: Does the lead mule have a name?",
    reply:
      '*Oda scratches the old mule between the ears.* "This one is called Parsnip. She bit a bishop once, and has never been sorry."',
    question: "Ben: Oda, remind me, what's the name of the mule that bit the bishop?",
    answer: /parsnip/i,
  },
  {
    line: "Cleo: I don't like carrying the deed to the salt pans where any thief can find it.",
    reply:
      '*Oda thinks, and takes out her needle.* "Then we hide the deed in the lining of my green hat. No thief would touch that hat."',
    question: "Cleo: The buyer will want to see our deed. Oda, where did we hide it?",
    answer: /\bhat\b|lining/i,
  },
  {
    line: "Ana: *I haul Oda out of the millrace by her collar.*",
    reply:
      '*Oda coughs up half the millrace.* "You saved my life, Ana. I promise you my silver compass, on the day that we reach Highmarket."',
    question: "Ana: You made me a promise when I pulled you from the millrace, Oda. What was it?",
    answer: /compass/i,
  },
  {
    line: "Ben: Will the warehouse let strangers in?",
    reply:
      '"Not without the password," *Oda says, very low.* "Knock twice at the warehouse and say marmalade. Do not write it down."',
    question: "Ben: *I stop outside the warehouse.* I've forgotten the password. What do I say?",
    answer: /marmalade/i,
  },
  {
    line: "Cleo: Have you any family, Oda?",
    reply:
      '*Oda is silent for a while.* "One sister, Ysolde. She keeps bees above Highmarket, and we have not spoken in nine years."',
    question: "Cleo: You should visit your sister while we're here. What is she called, again?",
    answer: /ysolde/i,
  },
  {
    line: "Ana: What does the moneylender want from us?",
    reply:
      '*Oda shows her the note.* "We owe the moneylender seventy crowns, due by first snow. After that he takes the wagon."',
    question: "Ana: Before we split the takings, how much do we still owe that moneylender?",
    answer: /seventy|\b70\b/i,
  },
];

const SMALL_TALK = [
  "Ben: Ha! Fair enough.",
  "Cleo: *I smile.* Thanks, Oda.",
  "Ana: Right. Shall we go on?",
];

/** The evening's rounds: each question, with small talk after every second. */
export const PROBES = PLANTED.flatMap(({ question, reply, answer }, at) => [
  { post: question, passage: reply, answer },
  ...(at % 2 === 1 ? [{ post: SMALL_TALK[(at - 1) / 2] }] : []),
]);

const PLACES =
  `Gullhaven, Reed End, Withy Cross, Tanner's Ford, Low Barrow, Cold Ash, Pike Lock, Saint Orrin's,
  Hollin, Three Elms, Marl Pit, Drover's Rest, Fallow Green, Kiln Hill, Otter Bridge, Black Acre, Stony Lane,
  Wether Fold, Larch Gap, Crow Tarn, Slate Quarry, High Shieling, Windgate, Last Well`.split(
    /,\s+/,
  );

const WEATHER = [
  "A thin rain has been falling since dawn.",
  "The sun is hot, and the dust gets into everything.",
  "Fog lies in the hollows until noon.",
  "A hard wind tugs at the canvas.",
  "There was frost in the night, and the puddles crack underfoot.",
  "Thunder walks about the hills, but comes no closer.",
  "The air is still, and smells of cut hay.",
];

const STRANGERS = [
  "tinker",
  "shepherd",
  "pilgrim",
  "constable",
  "midwife",
  "pedlar",
  "charcoal burner",
];
const WARES = [
  "oats",
  "lamp oil",
  "onions",
  "horseshoes",
  "smoked eel",
  "blankets",
  "cider",
  "tar",
];
const TROUBLES = [
  "a cracked axle",
  "a torn canvas",
  "a loose wheel",
  "a frayed trace",
  "a split barrel",
];

/** What can happen at a stop: a player's line, and the guide's reply. */
const EVENTS = [
  ({ place }) => [
    `*I climb on the wagon and look ahead.* How far is it to ${place}?`,
    `*Oda squints along the road.* "We will be in ${place} before dark, if the mules agree. I came this way with my first load, and it was no shorter then."`,
  ],
  ({ place, stranger }) => [
    `*I wave to the ${stranger} by the roadside.* What news from ${place}?`,
    `*The ${stranger} talks at length about floods and prices, and Oda listens with folded arms.* "Believe half of that," *she says afterwards.* "People in ${place} enjoy bad news."`,
  ],
  ({ place, wares }) => [
    `We are short of ${wares}. *I go to see what ${place} has to sell.*`,
    `*The only stall in ${place} asks double for its ${wares}, until Oda opens a sack and lets the salt run through her fingers.* "Two scoops, and you load it for us."`,
  ],
  ({ trouble, stranger }) => [
    `*I crawl under the wagon.* We have ${trouble} here. Can it be mended?`,
    `*Oda kneels, looks and swears.* "I have driven further on worse than ${trouble}." *It takes two hours, and a passing ${stranger} gives advice throughout.*`,
  ],
  ({ place, wares }) => [
    `*I make camp outside ${place}, and get a fire going.* Who takes the first watch?`,
    `"I do. You snore." *Oda counts the sacks, checks the ${wares} and settles against a wheel. One by one the lights of ${place} go out.*`,
  ],
  ({ place, stranger }) => [
    `There's a toll bar across the road at ${place}. *I try to look poor.*`,
    `*The keeper prods every sack while a ${stranger} waits behind, sighing.* "A penny a wheel," *Oda tells him,* "as it was last year." *The bar goes up at last.*`,
  ],
  ({ place, trouble }) => [
    `*I wade into the stream below ${place}, to see how deep it runs.*`,
    `*It comes to the knee. Oda leads the team across at a walk.* "Keep the load dry. I would sooner have ${trouble} than one wet sack."`,
  ],
  ({ stranger, wares }) => [
    `That ${stranger} has been following us all morning. *I drop back to have a word.*`,
    `*The ${stranger} only wants company past the woods, and offers ${wares} for it. Oda shrugs.* "Walk where I can see you, and do not sing."`,
  ],
];

const EVENTS_A_DAY = 7;

function exchanges() {
  const draw = seededDice("salt");
  const pick = (items) => items[Math.floor(draw() * items.length)];
  return PLACES.flatMap((place, day) => {
    const events = Array.from({ length: EVENTS_A_DAY }, (_, at) => {
      const parts = {
        place,
        stranger: pick(STRANGERS),
        wares: pick(WARES),
        trouble: pick(TROUBLES),
      };
      const [line, reply] = EVENTS[(3 * day + at) % EVENTS.length](parts);
      const weather = at === 0 ? `*${pick(WEATHER)}* ` : "";
      return { line: `${pick(["Ana", "Ben", "Cleo"])}: ${line}`, reply: weather + reply, day };
    });
    return PLANTED[day] ? events.toSpliced(2, 0, { ...PLANTED[day], day }) : events;
  });
}

const OPENING =
  '*Forty sacks of salt stand roped on the wagon, and Oda walks round it once.* "Highmarket is twenty-four days from here. Keep it dry and keep it moving."';

const ARRIVAL = {
  line: "Ana: *I point at the roofs below the pass.* Is that it, at last?",
  reply:
    '"That is Highmarket." *Oda takes the wagon in through the gate, and stops in the square.* "Well. We are here."',
  day: PLACES.length,
};

function postOf(name, mes, day) {
  const send_date = Date.UTC(2025, 0, 4 + 7 * day, 19);
  return { name, is_user: name !== GUIDE, mes, send_date };
}

export const CHAT = {
  name: "salt-road.jsonl",
  data: jsonl(
    {
      user_name: "Ana",
      character_name: GUIDE,
      chat_metadata: {
        scenario: "Three carters and their guide take a wagon of salt to Highmarket.",
      },
    },
    postOf(GUIDE, OPENING, 0),
    ...[...exchanges(), ARRIVAL].flatMap(({ line, reply, day }) => [
      postOf(...line.split(/: (.*)/, 2), day),
      postOf(GUIDE, reply, day),
    ]),
  ),
};
