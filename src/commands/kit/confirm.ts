import { button, buttons } from "../../bot/components.ts";
import type { Call } from "./call.ts";
import { action } from "./declare.ts";

export const cancel = action({
  name: "cancel",
  access: "anyone",
  run: ({ answer }) => answer.show("Nothing was changed."),
});

/** Asks before something destructive. `yes` is the action that does it, and `no` may lead back. */
export const confirm = (
  call: Call,
  question: string,
  label: string,
  yes: string,
  no = cancel.id(),
) =>
  call.answer.show({
    content: question,
    components: buttons(button(label, yes, "danger"), button("Cancel", no)),
  });
