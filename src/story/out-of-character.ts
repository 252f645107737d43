/** Matches smileys whole, so that `:)` is not counted as a bracket, except in a closing `:))`. */
const BRACKET = /[:;]-?(?:\(|\)(?!\)))|[()]/g;

/** Whether a message starts with `//`, or has nothing outside `(( ))`. */
export function isOutOfCharacter(text: string): boolean {
  const message = text.trim().replaceAll("（", "(").replaceAll("）", ")");
  if (message.startsWith("//")) return true;
  if (!message.startsWith("((") || !message.endsWith("))")) return false;

  let depth = 0;
  for (const { 0: bracket, index } of message.matchAll(BRACKET)) {
    if (bracket === "(") depth++;
    if (bracket !== ")") continue;
    depth = Math.max(0, depth - 1);
    const asideEnds = depth === 0 && message[index - 1] === ")";
    if (asideEnds && !/^\s*(?:$|\)|\(\()/.test(message.slice(index + 1))) return false;
  }
  return true;
}
