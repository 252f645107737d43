/** Allows no mentions. Edits need it as well as posts, since Discord parses their mentions anew. */
export const NO_PINGS = { parse: [] };
