export const FENCE = "```";

/** A fence's opening line, or the start of one, with nothing after it. */
const EMPTY_FENCE = /(?:^|\n) {0,8}`{1,3}\w{0,20}$/;

export const leavesFenceOpen = (text: string): boolean => text.split(FENCE).length % 2 === 0;

export function withoutEmptyFence(text: string): string {
  const before = text.replace(EMPTY_FENCE, "");
  return leavesFenceOpen(before) ? text : before.trimEnd();
}

export function closeFence(text: string): string {
  if (!leavesFenceOpen(text)) return text;
  const kept = withoutEmptyFence(text);
  return leavesFenceOpen(kept) ? `${kept}\n${FENCE}` : kept;
}
