import type { z } from "zod";
import { STARTING_SITUATION } from "../story/fragments/decision-macros.ts";
import { type Fragment, fragmentSchema } from "../story/fragments/fragment.ts";

const starters: z.input<typeof fragmentSchema>[] = [
  {
    type: "mood",
    id: "on-edge",
    label: "On edge",
    description: "Danger or a quarrel is close, and everyone feels it.",
    promptText: "Keep sentences short. Show nerves in hands and voices. Resolve nothing yet.",
    negativePrompt: "The tension has passed. Let people breathe.",
  },
  {
    type: "mood",
    id: "banter",
    label: "Banter",
    description: "The group is safe and at ease with each other.",
    promptText: "Mostly talk. Be quick and warm, and leave someone an opening for a comeback.",
    negativePrompt: "The joking is over for now.",
  },
  {
    type: "mood",
    id: "hushed",
    label: "Hushed",
    description: "Someone is grieving, confessing or in awe.",
    promptText: "Slow down. Use few words and one exact detail, and let silences stand.",
    negativePrompt: "The quiet moment has ended. Pick up the pace.",
  },
  {
    type: "string",
    id: "next-beat",
    label: "Next beat",
    description: "One small thing that happens now and gives the whole group something to do.",
  },
  {
    type: "string",
    id: "spotlight",
    label: "Spotlight",
    description: "The player's character who has had the least to do, and a way to draw them in.",
    cooldown: 2,
  },
  {
    type: "array",
    id: "to-answer",
    label: "To answer",
    injectionLabel: "Leave none of these unanswered",
    description: "What each player just asked or tried, one item each, starting with their name.",
  },
  {
    type: "decision",
    id: "outcome",
    label: "Outcome",
    description: "How each player's latest attempt turns out.",
    question: "choice",
    situation: STARTING_SITUATION,
    instructions: "How does what {{user}} is trying now turn out?",
    resolution: "gated",
    scope: "player",
    outcomes: [
      {
        name: "no_attempt",
        meaning: "They only talk, look, or do something that cannot go wrong.",
        guidance: "",
      },
      {
        name: "success",
        meaning: "They have the skill or the tool for it, and little stands in the way.",
        guidance: "What {{user}} just tried works. Show what it gains them.",
      },
      {
        name: "at_a_cost",
        meaning: "It can be done, but it is hard, hurried or opposed.",
        guidance:
          "What {{user}} just tried works, but something is lost, noticed or made worse. Show both.",
      },
      {
        name: "failure",
        meaning: "They lack the skill, tool or strength, or something firmly prevents it.",
        guidance: "What {{user}} just tried fails. Show why, and leave the group a way forward.",
      },
    ],
  },
  {
    type: "decision",
    id: "criticals",
    label: "Criticals",
    description: "Makes something of a player's best and worst rolls.",
    question: "choice",
    situation: "{{rolls}}",
    instructions: "What did {{user}} roll?",
    resolution: "argmax",
    scope: "player",
    outcomes: [
      { name: "no_attempt", meaning: "An ordinary result.", guidance: "" },
      {
        name: "triumph",
        meaning: "The highest possible.",
        guidance: "{{user}}'s roll could not be better. Give them something more than they hoped.",
      },
      {
        name: "fumble",
        meaning: "The lowest possible.",
        guidance: "{{user}}'s roll could not be worse. Add a mishap that they must now deal with.",
      },
    ],
  },
  {
    type: "state",
    id: "inventory",
    label: "Inventory",
    description:
      "The items each character holds, players' characters too. One entry for each, as Name: items.",
    mode: "entries",
    span: "campaign",
  },
  {
    type: "state",
    id: "notes",
    label: "Notes",
    description: "Whatever the scene's owner wants kept in mind.",
    mode: "entries",
    update: "manual",
    enabled: true,
  },
  {
    type: "post_processing",
    id: "plain-speech",
    label: "Plain speech",
    description:
      "Where a character makes a speech or explains their own feelings, cut it to what a person would really say aloud. Leave narration alone.",
  },
  {
    type: "post_processing",
    id: "leave-room",
    label: "Leave room",
    description:
      "Delete what comes after the first moment that the players would want to respond to, so that the reply ends there.",
    gate: "Does the reply skip ahead in time, or settle something that a player has had no chance to respond to?",
  },
  {
    type: "post_processing",
    id: "player-agency",
    label: "Player agency",
    description:
      "Delete everything in which a player's character speaks, acts, thinks, feels or decides beyond what that player wrote. Keep what others do to them.",
    gate: 'Does the reply make a player ("you", or anyone who wrote the current request) say, do, think or decide something that they did not write?',
  },
  {
    type: "feedback",
    id: "next-moves",
    label: "What you could do",
    description: "Three different things that the players could try next, one short line each.",
  },
];

/** What a server has until it changes anything. Those that cost tokens start switched off. */
export const STARTER_FRAGMENTS: readonly Fragment[] = starters.map((starter) =>
  fragmentSchema.parse({ enabled: false, ...starter }),
);
