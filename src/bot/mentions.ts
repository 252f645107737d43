/** Goes with every post and every edit: an edit without it parses mentions anew. */
export const NO_PINGS = { parse: [] };
