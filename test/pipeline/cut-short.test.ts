import { expect, test } from "vitest";
import { endCleanly } from "../../src/pipeline/cleaning/cut-short.ts";

test.each([
  ["**She lights the lamp. Then sh", "**She lights the lamp.**"],
  ["***She lights the lamp. Then sh", "***She lights the lamp.***"],
  ['_She says, "Light the lamp. And th', '_She says, "Light the lamp."_'],
  ["||~~She lights the lamp. Th", "||~~She lights the lamp.~~||"],
  ["*She lights the lamp.\nIt smokes. Th", "*She lights the lamp.\nIt smokes.*"],
  ["'Light the lamp, it's late. And", "'Light the lamp, it's late.'"],
  ["„Mach die Lampe an. Und da", "„Mach die Lampe an.“"],
  ["« Allume la lampe. Et pu", "« Allume la lampe. »"],
  ["彼女は言う。「『灯をつけて。それ", "彼女は言う。「『灯をつけて。』」"],
  ["【灯りをつけた。それ", "【灯りをつけた。】"],
  ["灯りをつけた。*それ", "灯りをつけた。"],
  ["She lights the lamp.\n```\nOil: 3\nWick: sh", "She lights the lamp.\n```\nOil: 3\n```"],
  ["She lights the lamp.\n```\nOi", "She lights the lamp."],
  ["Lit.\n```\nOil: 3 * 2\n```", "Lit.\n```\nOil: 3 * 2\n```"],
  ["She lights the lamp and reads.\nStock:\n1. Oi", "She lights the lamp and reads."],
  ['She lights the lamp and sits. "Ask Mrs. Da', "She lights the lamp and sits."],
  ["She lights the lamp and sits. Ask Col. J. Da", "She lights the lamp and sits."],
  ["Go and ask Mr.", "Go and ask …"],
  ["أين وضعت المصباح القديم؟ ثم", "أين وضعت المصباح القديم؟"],
  ["उसने दीपक जलाया। फिर", "उसने दीपक जलाया।"],
  ["اس نے چراغ جلایا۔ پھر", "اس نے چراغ جلایا۔"],
  ["The dogs' tags say 2 * 3 and old_name. Th", "The dogs' tags say 2 * 3 and old_name."],
  ["Yes. *she walks on and on without a", "Yes. *she walks on and on without a*"],
])("%j ends as %j", (text, ended) => {
  expect(endCleanly(text)).toBe(ended);
});
