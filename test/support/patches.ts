import { unsliced } from "../../src/lib/slices.ts";
import { applyPatches as applySliced } from "../../src/story/prose/patches.ts";

/** Applies the Editor's patches without a pause. */
export const applyPatches = (...given) => unsliced(applySliced(...given));
