// A card may ask for words to be said exactly. It gives them in quotes, after a colon, or on the lines
// below one, and a reply that has them is no copy.

/** A card's text, up to the first lines that it sets apart to be said exactly. */
export const aboveExactLines = (text: string): string => text.split(/:[ \t]*\r?\n|```/, 1)[0] ?? "";

/** A line or a sentence, up to its first colon or quotation. */
export const beforeExactWords = (text: string): string => text.split(/[:"“‘]| '/, 1)[0] ?? "";
