import { literal } from "../../bot/markdown.ts";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { clip, oneLine } from "../../lib/text.ts";
import { type ListedPin, pinsListedFor } from "../../scenes/actions/pins.ts";
import { PIN_TEXT_LIMIT, whySetAside } from "../../story/memory/pins.ts";
import { isOwner } from "../../story/roster.ts";
import { onlyMatch, wordMatches } from "../../story/typed-names.ts";
import { type Context, type SceneCall, sceneOf } from "../kit/call.ts";
import { namedOption } from "../kit/options.ts";
import { screen } from "../kit/screen.ts";
import { entryBlock, postLink, typedPinHeading, typedPinRemarks } from "./entries.ts";

const SET_ASIDE = {
  struck: "set aside, since an X-card removed a reply that it may be about",
  removed: "set aside while its author is removed from the table",
};

const headingOf = ({ pin, speaker }: ListedPin) =>
  `#${pin.id} ${pin.kind === "typed" ? typedPinHeading(pin) : speaker}`;

async function pinBlock(call: SceneCall, listed: ListedPin): Promise<string> {
  const { pin, onBranch, line, at } = listed;
  const setAside = whySetAside(pin, call.scene);
  const remarks = [
    ...(pin.kind === "typed"
      ? typedPinRemarks(pin)
      : [`pinned by ${literal(pin.name)}`, onBranch && (await postLink(call, pin.message, line))]),
    !onBranch && "on another branch",
    setAside && SET_ASIDE[setAside],
  ];
  const text =
    setAside && !listed.text ? "(It repeated that reply, so its words are gone.)" : listed.text;
  return entryBlock({ heading: headingOf(listed), at, remarks, text: clip(text, PIN_TEXT_LIMIT) });
}

export const pinsScreen = screen({
  name: "memory",
  access: "player",
  async layout(call) {
    const { store, scene, actor } = call;
    const listed = await pinsListedFor(store, scene, actor.id);
    const blocks = await Promise.all(listed.map((it) => pinBlock(call, it)));
    const none =
      "No pins yet. Add one with `/memory add`, or with **Remember** in a post's Apps menu.";
    return {
      title: isOwner(scene, actor.id) ? "This scene's pins" : "Your pins in this scene",
      blocks: blocks.length > 0 ? blocks : [none],
    };
  },
});

async function namedPins(context: Context) {
  const listed = await pinsListedFor(context.store, sceneOf(context), context.actor.id);
  return listed
    .map((it) => ({ ...it, id: `#${it.pin.id}`, name: `${headingOf(it)}: ${oneLine(it.text)}` }))
    .reverse();
}

/** One of the member's pins, by its number or by whole words of it. A near miss must forget nothing. */
export const ownPin = (description: string) =>
  namedOption(description, namedPins, async (context, typed) => {
    const all = await namedPins(context);
    const number = /^#?(\d+)(?:$|(?<=#\d+) )/.exec(typed.trim())?.[1];
    const found = number
      ? all.find(({ pin }) => pin.id === Number(number))
      : onlyMatch(
          wordMatches(all, typed, (it) => [it.text]),
          typed,
        );
    if (!found) throw new Refusal(`You have no pin like ${quoted(typed)}. See \`/memory list\`.`);
    return found;
  });
