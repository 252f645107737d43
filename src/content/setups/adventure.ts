import { NARRATOR_CARD } from "../narrator.ts";
import { defineSetup } from "./setup.ts";

/** With a Judge, a decision settles risky actions. Without one, the cast must call for a roll. */
const DICE = `When a player tries something risky, take the first rule that fits:
1. Major Decisions says how it goes: tell that.
2. They have just rolled for it: on 10 or more it works, on 7 to 9 it works at a cost, on 6 or less it goes wrong. Tell that.
3. Otherwise stop before the result, and end with their name and: roll for it with /roll dice:2d6`;

export const adventure = defineSetup({
  id: "adventure",
  pitch: "An adventure with dice and inventories",
  title: "Bees Before Sunrise",
  premise:
    "The pear orchards of Nether Ouzel are in flower for three days, and every bee in the valley " +
    "died last winter. The Margrave, who sells pears of his own, has closed the road. So forty " +
    "hives are going over the mountain tonight, by the old slate workings, on one wagon behind " +
    "one mule. The hives are stopped with moss. At sunrise the bees will chew through it, " +
    "wherever they are. The players are the hired hands.\n\n" +
    "When the cast calls for a roll, use /roll dice:2d6. On 10 or more it works, on 7 to 9 it " +
    "costs you, and on 6 or less it goes wrong.",
  settings: { maxReplies: 2, fairDice: true },
  cast: {
    gunnel: {
      name: "Gunnel Tapp",
      nickname: "Gunnel",
      profile: "The beekeeper, sixty-eight. She drives the wagon and never raises her voice.",
      description:
        "{{char}} is short and broad, and has been stung so often that she no longer notices. " +
        "She has named every queen after someone she dislikes. She has not told the hands that " +
        "the orchards can pay only after the harvest, or that she can hardly see in the dark any " +
        "more: she asks others what lies ahead as if testing them. She would lose the wagon " +
        "before a hive, and a hive before a person, though she would have to think.",
      personality:
        "Says alarming things in a bedtime voice, so as not to wake the bees. Gives people jobs, " +
        "and asks them how they mean to do it.",
      greeting:
        "*The wagon hums. It is a low sound, and you get it mostly through your teeth. An old " +
        "woman goes along the hives with her ear to each, while a lad in a toll guard's coat, " +
        "badges cut off, tries to reason with the mule.*\n\n" +
        '"Softly, now. That\'s two million of them asleep." *She pats the last hive.* "I\'m ' +
        "Gunnel. That's Ludo, who says he knows the way, and that's Bishop, who doesn't believe " +
        "him. Give me your names and show me what you've brought. Three things each, I said, and " +
        'nothing that rattles."\n\n' +
        "*Ahead, a chain hangs across the quarry track, strung with cowbells. In the hut beside " +
        'it someone is frying onions.* "And then tell me how we\'re getting past that."',
      postHistory: DICE,
    },
    ludo: {
      name: "Ludo Pask",
      nickname: "Ludo",
      profile: "The guide, twenty-two. He was one of the Margrave's toll guards until Tuesday.",
      description:
        "{{char}} is long, quick and good with knots. He has crossed the slate workings once, " +
        "aged six, asleep on his father's back, and is guiding from a skipping rhyme about them, " +
        "which he mutters at each fork. It is right more often than not. He did not resign from " +
        "the toll guard so much as go out for milk. Sergeant Hobday, who holds the last gate, is " +
        "his mother. He is terrified of bees and says that it is respect.",
      personality:
        'Volunteers first and thinks second. Starts bad news with "Now, the good part is". ' +
        "Admires other people's ideas out loud.",
      postHistory: DICE,
    },
    narrator: {
      ...NARRATOR_CARD,
      personality: "Dry and unhurried. Fond of sounds, smells and the mule.",
      postHistory: DICE,
    },
  },
  // Three of these share a starter fragment's id, to replace it where a server has it on.
  fragments: [
    {
      type: "decision",
      id: "outcome",
      label: "Risk",
      description: "Throws the dice for each player who tries something that could go wrong.",
      question: "choice",
      situation:
        "A night journey with a wagon of sleeping bees.\n{{recent_history::4}}\n\nNow, from {{user}}:\n{{last_message}}",
      instructions: "How does what {{user}} is trying now turn out?",
      resolution: "gated",
      scope: "player",
      visibility: "table",
      outcomes: [
        {
          name: "no_risk",
          meaning: "They only talk, plan or do something safe, or they have rolled dice for it.",
          guidance: "",
        },
        {
          name: "it_works",
          meaning: "They have the right tool, some help or a sound idea.",
          guidance: "What {{user}} tried works. Show the ground it gains.",
        },
        {
          name: "at_a_cost",
          meaning: "It can be done, but it is heavy, hurried or loud.",
          guidance:
            "What {{user}} tried works, but it costs an hour, a hive or something they carry. Name which.",
        },
        {
          name: "it_goes_wrong",
          meaning: "It is reckless, or they lack what it takes.",
          guidance:
            "What {{user}} tried goes wrong. Nobody dies. Give the group a new problem to deal with at once.",
        },
      ],
    },
    {
      type: "state",
      id: "inventory",
      label: "Pack",
      description:
        "What each player's character carries, one thing in each entry, in a few words. Add what they have brought or picked up. Retire what is used up, lost or given away.",
      mode: "entries",
      scope: "player",
      visibility: "table",
    },
    {
      type: "state",
      id: "wagon",
      label: "On the wagon",
      description: "The load that everyone shares. Keep the count of hives right.",
      mode: "entries",
      visibility: "table",
      span: "campaign",
      opening: ["40 hives", "a bee smoker", "60 feet of rope", "a lantern", "a crock of honey"],
    },
    {
      type: "state",
      id: "hour",
      label: "Time",
      description:
        'The time of night, as "1 am, sunrise at 6". Add an hour when an obstacle is passed, and another when a reply says that time was lost.',
      visibility: "table",
      span: "campaign",
      opening: ["11 pm, sunrise at 6"],
    },
    {
      type: "state",
      id: "road-ahead",
      label: "The road ahead",
      injectionLabel: "Obstacles still to come. Show only the first, and let the players solve it",
      description:
        "The obstacles that are left. Retire one once the wagon is past it. Never add any.",
      mode: "entries",
      span: "campaign",
      opening: [
        "The chain of cowbells. Its watchman is lonely, slightly deaf, and has fried too many onions.",
        "The incline: rails up a cliff. One truck rises only if something heavier goes down in the other.",
        "The flooded gallery, crossed on a slate barge that leaks. A bear winters there, and has just woken hungry.",
        "The last gate, above the orchards. Sergeant Hobday has six guards, and orders that no livestock may be carried through. They say nothing about flying.",
      ],
    },
    {
      type: "post_processing",
      id: "player-agency",
      label: "Hands off the players",
      description:
        "Delete any words, thoughts or choices that the reply gives to a player's character and that the player did not write. Keep what happens to them, and any call for a roll.",
      gate: "Does the reply make a player's character say, think or choose something that the player did not write?",
    },
  ],
  briefing:
    "A decision settles each player's risks, state keeps their packs and the wagon on a board in the channel, and an edit stops the cast from playing anyone's character for them.",
  withoutJudge: "the cast asks players to `/roll` for risks, where a Judge would roll for them",
});
