// Harmony is the format of gpt-oss. A reply is a series of messages, each with a header such as
// `<|start|>assistant<|channel|>final<|message|>` that says what the message is.

export const HEADER_STARTS = ["<|start|>assistant", "<|channel|>", "<|message|>"];

export const MESSAGE_END = "<|end|>";

/** What is left of the final header on a server that strips special tokens. */
export const STRIPPED_FINAL = "assistantfinal";

/** How a reply starts when the prompt ended in the middle of a header. */
const HEADER_RESTS = [
  "to=functions.",
  ...["assistant", "analysis", "commentary", "final"].flatMap((word) =>
    ["<|channel|>", "<|message|>", " <|constrain|>", " to="].map((next) => word + next),
  ),
];

const LONGEST_HEADER = 200;
const HEADER =
  /^(?:\s*(?:<\|start\|>|<\|(?:channel|constrain)\|>[a-z]*|to=[\w.-]+|assistant|analysis|commentary|final|json|code))*(?:\s*<\|message\|>)?/i;

/** What a reply starts with. Undefined while more text could change the answer. */
export function openingOf(reply: string): "header" | "stripped" | "other" | undefined {
  if (HEADER_RESTS.some((rest) => reply.startsWith(rest))) return "header";
  if (/^analysis\p{Lu}/u.test(reply)) return "stripped";
  return HEADER_RESTS.some((rest) => rest.startsWith(reply)) ? undefined : "other";
}

/** Reads the header that `text` starts with. Undefined while more of it may come. */
export function readHeader(
  text: string,
  finished: boolean,
): { length: number; message: "call" | "reasoning" | "prose" } | undefined {
  const start = text.slice(0, LONGEST_HEADER);
  if (!finished && start.length < LONGEST_HEADER && !start.includes("<|message|>")) return;
  const header = HEADER.exec(start)?.[0] ?? "";
  const { length } = header;
  if (header.includes("to=")) return { length, message: "call" };
  const isPrivate = /analysis|commentary|<\|channel\|>(?!\s*final)/.test(header);
  return { length, message: isPrivate ? "reasoning" : "prose" };
}
