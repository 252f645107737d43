// Example dialogue is given labels of its own, so that it is never taken for lines of the story.

export const ASKED_LABEL = "If someone said";

export const answerLabel = (name: string): string => `${name} might say`;

const USER_LINE = /^[ \t]*(?:\{\{user\}\}|<user>):/gim;
const CHAR_LINE = /^[ \t]*(?:\{\{char\}\}|<bot>|<char>):/gim;
const START = /^[ \t]*<START>[ \t]*\r?\n?/gim;

/** Relabels the examples in an unexpanded text. Authors put them in descriptions and lore too. */
export function withExamplesLabelled(template: string): string {
  // With neither sign of a dialogue, "{{char}}: tall" is only a note on the character.
  if (template.search(USER_LINE) === -1 && template.search(START) === -1) return template;
  return template
    .replace(START, (_, at) => (template.slice(0, at).trim() ? "---\n" : ""))
    .replace(USER_LINE, `${ASKED_LABEL}:`)
    .replace(CHAR_LINE, `${answerLabel("{{char}}")}:`);
}
