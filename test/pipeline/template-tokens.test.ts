import { expect, test } from "vitest";
import { dropTemplateTokens } from "../../src/pipeline/cleaning/template-tokens.ts";

test.each([
  ["<|turn>model\nAye.<turn|>", false],
  ["Aye.<turn|>\n<|turn>user\nNo.", true],
  ["Aye.<|end|><|start|>user<|message|>No.", true],
  ["<|start_of_role|>assistant<|end_of_role|>Aye.<|end_of_text|>", false],
  ["<|header_start|>assistant<|header_end|>Aye.<|eot|>", false],
  ["<|im_assistant|>assistant<|im_middle|>Aye.<|im_end|><|im_user|>user<|im_middle|>No.", true],
  ["<|START_RESPONSE|>Aye.<|END_RESPONSE|><|START_OF_TURN_TOKEN|><|USER_TOKEN|>No.", true],
  ["Aye.<seed:eos><seed:bos>user\nNo.", true],
  ["]~b]ai\nAye.[e~[\n]~b]user\nNo.", true],
  ["Aye.<|observation|>No.", true],
])("no token of %j shows at any length", (raw, ended) => {
  for (let length = 0; length <= raw.length; length++) {
    const { text } = dropTemplateTokens(raw.slice(0, length), false);
    expect("Aye.".slice(0, text.trim().length)).toBe(text.trim());
  }
  const whole = dropTemplateTokens(raw, true);
  expect([whole.text.trim(), whole.ended]).toEqual(["Aye.", ended]);
});

test("what only looks like a token stays", () => {
  const text = "<status>a <| b |> c</status> [e] <|> [x]";
  expect(dropTemplateTokens(text, true)).toEqual({ text, ended: false });
});

test.each(["<roll 2d6>", "‹roll 2d6>", '<roll dice="1d20">', "‹/roll>"])(
  "the made-up tag %s is never shown, and the story after it is",
  (tag) => {
    const raw = `She throws. ${tag}The cup rattles.`;
    for (let end = 0; end <= raw.length; end++) {
      expect(dropTemplateTokens(raw.slice(0, end), false).text).not.toMatch(/[<‹]/);
    }
    expect(dropTemplateTokens(raw, true).text).toBe("She throws. The cup rattles.");
  },
);

test.each(["<rolls her eyes>", "‹roll call›"])("%s is story", (text) => {
  expect(dropTemplateTokens(text, true).text).toBe(text);
});
