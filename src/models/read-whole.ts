import type { ChatModel, ChatRequest, Usage } from "./chat.ts";

/** A model's prose, for a caller with no use for the stream. */
export async function readWhole(model: ChatModel, request: ChatRequest, signal: AbortSignal) {
  let text = "";
  let ending: { cutShort: boolean; usage?: Usage } = { cutShort: false };
  for await (const event of model.write(request, signal)) {
    if (event.type === "done") ending = event;
    else text = event.type === "text" ? text + event.text : "";
  }
  return { ...ending, text: text.trim() };
}
