import adventure from "./adventure.json" with { type: "json" };
import drama from "./drama.json" with { type: "json" };
import mystery from "./mystery.json" with { type: "json" };

/**
 * The files of the built-in set-ups, by id. Saved scenes and scene files hold these ids, and those of
 * the cast and fragments, so never change one. mystery.json gives its solution away.
 */
export const SETUP_FILES = { adventure, mystery, drama };
