import { jsonFile, worldInfo } from "../support/lore.ts";
import { CHAT, GUIDE, PROBES } from "./campaign.ts";

/** The first of them owns each scene. */
export const PLAYERS = ["Ana", "Ben", "Cleo"];

const card = (data) => jsonFile({ spec: "chara_card_v2", spec_version: "2.0", data });

const KEEPER = card({
  name: "Maren Holt",
  description:
    "Maren Holt, sixty, has kept the lighthouse on Skerry Point for thirty years. She is blunt, practical and short of sleep. Last night she let the lamp go dark for an hour, and she does not want to say why.",
  personality: "Dry, watchful, kinder than she sounds.",
  scenario: "A storm has flooded the causeway, and three travellers must stay the night.",
  first_mes:
    '*The door opens against the wind, and a grey woman holds up a lantern.* "In, all of you, before the sea follows. Boots by the stove. That is Tobin, and he is no help. Now, who are you, and what were you doing on my causeway?"',
  mes_example:
    '<START>\n{{user}}: Is it always this loud?\n{{char}}: *She trims the wick.* "No. Sometimes it is windy."',
});

/** Like many shared cards, this one asks for a status block under each reply. */
const SURVEYOR = card({
  name: "Tobin Reed",
  description:
    "Tobin Reed, twenty-six, is a surveyor for the Harbour Board, sent to decide whether the lighthouse should close. He talks when he is nervous, and writes everything down.",
  personality: "Eager, honest, easily frightened.",
  first_mes: '*He looks up from a wet notebook.* "Oh, good. Witnesses."',
  mes_example:
    '<START>\n{{user}}: How high is the water?\n{{char}}: *He checks his notebook twice.* "Higher than is permitted."\n\n<status>\nPlace: kitchen\nTide: rising\nLamp: lit\n</status>',
  post_history_instructions:
    "End every reply with a <status> block of three lines: Place, Tide and Lamp.",
});

const CARTER = card({
  name: GUIDE,
  description: `${GUIDE}, fifty, has guided wagons over the salt road all her life. She forgets nothing, and answers a plain question plainly.`,
});

const LORE = worldInfo(
  [
    ["causeway", "The causeway is a mile long, and lies under water from dusk until dawn."],
    ["Petrel", "The Petrel is the mail boat. She was due last night, and has not been seen."],
    ["cellar", "The cellar holds the lamp oil, and has a sea door that smugglers once used."],
    ["bell", "The fog bell is rung by hand. Three strokes mean that a boat is on the rocks."],
    ["logbook", "The keeper's logbook goes to the Harbour Board. Last night's page is torn out."],
  ].map(([key, content]) => ({ key: [key], comment: key, content })),
);

/**
 * Each round is a list of posts, written to make sense whatever the model has said before them.
 * `opening` holds the owner's commands, each with the file that it uploads, if any. `probes` says
 * for each round what it should recall, and `context` is the most that the evening is played in.
 */
export const EVENINGS = {
  adventure: {
    opening: [["/scene start setup:adventure"]],
    rounds: [
      [
        "Ana: I'm Ana. I've brought a rope, a lantern and a bag of wool.",
        "Ben: Ben. A knife, a blanket and half a cheese.",
      ],
      ["Ana: Ludo, who is in that hut, and would they know your face?"],
      ["Ana: *I creep up to the chain and stuff the cowbells with wool.*", "Ana: /roll dice:2d6"],
      ["Ana: *I climb down the quarry face.*", "Ben: *I climb down the quarry face.*"],
      ["Ben: *I hand Ana the cheese to carry.*", "Ana: Which way now? Uphill, or into the quarry?"],
      ["Ben: *I walk ahead and test the ground with a stick.* Is this safe for the wagon?"],
    ],
  },
  mystery: {
    opening: [["/scene start setup:mystery"]],
    rounds: [
      [
        "Ana: I'm Ana, from the flat upstairs. Bruna, who has a key to that room?",
        "Cleo: Cleo. I only came for a loaf.",
      ],
      ["Cleo: *I look at the window.* Is the broken glass inside or outside?"],
      ["Ana: Idris, where were you between midnight and four?"],
      ["Cleo: *I search the bins in the yard.*", "Cleo: /roll dice:1d20"],
      ["Ana: Denny, what happens to your job if the bakery is sold?"],
      ["Cleo: I accuse Idris. He broke the window himself, to hide that the Widow is dead."],
    ],
  },
  "mystery-lost": {
    opening: [["/scene start setup:mystery"]],
    rounds: [["Ana: I'm Ana. I accuse Denny: he took her to pay his debts."]],
  },
  drama: {
    opening: [["/scene start setup:drama"]],
    rounds: [
      [
        "Ben: I'm Ben, from next door. *I hold out a brush.* Do you want the window wall?",
        "Cleo: Hello, Wyn. It's Cleo. It's been a long time.",
      ],
      ["Cleo: Have you had anything to eat today, Wyn?"],
      ["Ben: *I steady the ladder.* Noreen, why did you pick yellow?"],
      ["Cleo: *I start to peel the old wallpaper, and then stop.* Should we keep a piece?"],
      ["Ben: That's the door. I'll toss you for who pays.", "Ben: /roll dice:1d2"],
      ["Cleo: *I put down my brush.* Would you two like a minute alone?"],
    ],
  },
  narrator: {
    opening: [
      [
        "/scene start premise:Neon Row, 2091, in the rain. The players are couriers with a stolen memory chip, and the metro's last train leaves in ten minutes.",
      ],
    ],
    rounds: [
      [
        "Ana: *I pull up my hood and look for the metro.*",
        "Ben: *I check whether we are being followed.*",
      ],
      ["Ana: *I stop at a noodle stall.* Is there a quicker way to the station?"],
      ["Ben: *I vault the ticket barrier.*", "Ben: /roll dice:1d20+3"],
      [
        "Ana: /scene set length:short style:novel prose, present tense",
        "Ana: *I hide the chip in my boot.*",
      ],
      ["Ben: *I ask the guard on the platform when the train is due.*"],
      ["Ana: *I step aboard and look down the carriage.* Who else is here?"],
    ],
  },
  group: {
    needsSummary: true,
    opening: [
      ["/character import", KEEPER],
      ["/character import", SURVEYOR],
      ["/lore import", jsonFile({ ...LORE, name: "Skerry Point" })],
      ["/scene start character:Maren Holt"],
      ["/cast add character:Tobin Reed"],
      ["/lore attach book:Skerry Point"],
    ],
    rounds: [
      [
        "Ana: *I pull off my boots.* I'm Ana. We thought we could beat the tide.",
        "Ben: Ben. It was my idea, sorry. When will the causeway be clear?",
      ],
      ["Cleo: *I warm my hands at the stove.* I'm Cleo. Tobin, what brings you out here?"],
      ["Ana: My brother is a deckhand on the Petrel. Maren, did you see her pass last night?"],
      ["Ben: *I wander over to the desk and open the logbook.*", "Ben: /roll dice:1d20"],
      ["Cleo: Is there anything to eat? I have a tin of peaches, if someone has an opener."],
      ["Ana: Tobin, you were here last night. Did you notice anything odd?"],
      ["Ben: Did anyone else hear that knocking? I think it came from the cellar."],
      ["Cleo: *I take a lantern and start down the steps.*", "Ana: *I follow her.* Maren, coming?"],
      ["Cleo: *I put my shoulder to the sea door and push.*", "Cleo: /roll dice:2d6"],
      ["Ana: *I hold the lantern high and look around.* What do you two make of this?"],
      ["Ben: Maren, should I ring the bell? Tell me how many strokes."],
      ["Cleo: *I give Tobin my scarf.* You're shaking. What will you put in your report?"],
      ["Ana: Maren, do you remember why I asked about the boat? Please tell me what you know."],
      ["Ben: *I stack the empty oil cans against the sea door.* Will that hold it?"],
      ["Cleo: Tobin, may I see your notebook? Just the last page."],
      ["Ana: *I climb to the lamp room and wipe the glass.* Can anyone see a light out there?"],
      ["Ben: *I throw a line towards the rocks.*", "Ben: /roll dice:2d6"],
      ["Cleo: *I put the kettle back on.* Maren, when did you last sleep?"],
      ["Ana: If the Board closes the light, where will you both go?"],
      ["Ben: Tobin, what was the first thing I said when we came in?"],
      ["Ben: *I look out at the first light.*", "Cleo: What do we do when the water drops?"],
    ],
  },
  memory: {
    // The chat is about three times this, and the model reads it all once, for its chapters.
    context: 4096,
    opening: [["/character import", CARTER], ["/scene import", CHAT], ["/scene set length:short"]],
    rounds: PROBES.map(({ post }) => [post]),
    probes: PROBES,
  },
};
