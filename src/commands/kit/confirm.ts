import { button, buttons } from "../../bot/components.ts";
import type { Call } from "./call.ts";
import { action } from "./declare.ts";

export const cancel = action({
  name: "cancel",
  access: "anyone",
  run: ({ answer }) => answer.show("Nothing was changed."),
});

/** Asks before something destructive. `id` is the action that does it. */
export function confirm(call: Call, question: string, label: string, id: string): Promise<void> {
  return call.answer.show({
    content: question,
    components: buttons(button(label, id, { style: "danger" }), button("Cancel", cancel.id())),
  });
}
