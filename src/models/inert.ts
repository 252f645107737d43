/** Our own blocks' tags, and whatever chat templates use to open a turn. */
const TAG_START = /[<＜](?=[\p{L}/|｜]|[\s\p{Cf}/]*(?:troupe|roll))/giu;
const BRACKET_TOKEN = /\[(\/?(?:INST|SYSTEM_PROMPT|TOOL_[A-Z]+|AVAILABLE_TOOLS))\]/g;

/** Text from outside, made unable to open or close an instruction block or a turn. */
export function inert(text: string): string {
  return text.replace(TAG_START, "‹").replace(BRACKET_TOKEN, "($1)");
}
