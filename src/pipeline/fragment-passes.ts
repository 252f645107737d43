import type { Fragment } from "../story/fragments/fragment.ts";

/** The pass that acts on a fragment. A new type of fragment does not compile until it is here. */
export function passOf(fragment: Fragment) {
  switch (fragment.type) {
    case "decision":
      return "judge";
    case "mood":
    case "string":
    case "array":
      return "director";
    case "state":
      return fragment.update === "before_writer" ? "stateBefore" : "stateAfter";
    case "post_processing":
    case "rewrite":
    case "feedback":
      return "editor";
    default:
      return fragment satisfies never;
  }
}
