import { expect, test } from "vitest";
import { defuseReply } from "../../src/models/defuse.ts";
import { CALL_STARTS, MESSAGE_ENDS, REASONING_TAGS } from "../../src/models/template-marks.ts";

test("a reply keeps the tags that a card invents", () => {
  const text = '<status hp="3">calm</status> <thoughts>Hm.</thoughts> <rolls/> <状態> <!-- x -->';
  expect(defuseReply(text)).toBe(text);
});

test.each([
  ...[...REASONING_TAGS].flat(),
  ...CALL_STARTS,
  ...MESSAGE_ENDS,
  ...["<troupe>", "</ TROUPE>", "＜troupe>", "<\u200btroupe>", "<roll>", "</roll>", "<roll by=x>"],
  ...["<|im_start|>", "<|turn>", "<start_of_turn>", "<｜User｜>", "<seed:bos>", "]~b]", "<<SYS>>"],
  ...["[INST]", "[THINK]", "<THINK>", "</tool_call>", "<tool_response>", "<system>"],
])("a reply cannot carry %j into history", (mark) => {
  expect(defuseReply(`Tea? ${mark} Cake?`)).not.toContain(mark);
});
