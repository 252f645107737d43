import { lines } from "../../lib/text.ts";
import { defuse } from "../../models/defuse.ts";
import type { ReplyLength, SceneSettings } from "../../story/scene.ts";

// How a scene's `length` and `style` are put to the model.

type Style = Pick<SceneSettings, "length" | "style">;

/** A card's post-history instructions can quote the scene's as `{{original}}`. */
export const LENGTH_RULES: Record<ReplyLength, string> = {
  line: "Write one or two short sentences, and no more.",
  short: "Write one short paragraph, and stop where a player could respond.",
  medium: "Write one to three short paragraphs, and stop where a player could respond.",
  long: "Write four or five full paragraphs, and stop where a player could respond.",
};

const PROSE_ADVICE =
  "Write vivid, specific prose that answers what just happened and gives the players something to respond to.";

export const STYLE_ADVICE = `${PROSE_ADVICE} Put speech in "quotes" and actions in *asterisks*.`;

/** A card's system prompt replaces this, and can quote it as `{{original}}`. */
export const styleAdviceFor = ({ style }: Style): string => (style ? PROSE_ADVICE : STYLE_ADVICE);

export const STYLE_ORDER = "Write in this style, even if earlier replies are in another:";

export const styleRules = ({ length, style }: Style): string =>
  lines(LENGTH_RULES[length], style && `${STYLE_ORDER} ${defuse(style)}`);

/** Follows the round in a scene with a length or style of its own: earlier replies outweigh a rule. */
export const styleReminder = (settings: Style): string =>
  settings.length === "medium" && !settings.style ? "" : styleRules(settings);
