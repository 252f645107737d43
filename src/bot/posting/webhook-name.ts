const LIMIT = 80;
/** The narrowest visible space. Discord may strip zero-width characters before it checks. */
const HAIR_SPACE = "\u200A";
/** The first character of anything Discord refuses in a username. */
const REFUSED = /c(?=lyde)|d(?=iscord)|`(?=``)|^e(?=veryone$)|^h(?=ere$)/gi;
const VISIBLE = /[^\s\p{Cc}\p{Default_Ignorable_Code_Point}]/u;

/** A name that passes Discord's known rules for a webhook's username, and reads the same. */
export function webhookName(name: string): string {
  if (!VISIBLE.test(name)) return "Unnamed";
  const line = name.replace(/\p{Cc}+/gu, " ").trim();
  return shortened(line.replace(REFUSED, `$&${HAIR_SPACE}`));
}

function shortened(name: string): string {
  if (name.length <= LIMIT) return name;
  const graphemes = new Intl.Segmenter().segment(name.slice(0, LIMIT + 1));
  return `${name.slice(0, graphemes.containing(LIMIT - 1)?.index).trimEnd()}…`;
}
