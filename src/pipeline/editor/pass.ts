import type { CastMember } from "../../story/cast.ts";
import type { Reply } from "../../story/message.ts";
import type { PassContext } from "../context.ts";
import type { Pass, SentPrompt } from "../events.ts";
import type { Snapshot } from "../snapshot.ts";
import type { InstructionFinder } from "../writer/instructions.ts";

/** What the Editor's passes know about the reply that they edit. */
export interface EditContext extends PassContext {
  member: CastMember;
  /** The Writer's request, which the Editor's calls extend. */
  written: SentPrompt & {
    /** What the Writer's answer began with, such as the speaker's name. */
    label: string;
    /** Finds copies of that request's instructions, which no edit may bring in. */
    instructions: InstructionFinder;
  };
  /** The text of the round being answered. */
  request: string;
  /** The replies before this one, oldest first, including this exchange's. */
  earlier: readonly string[];
  /** Passes add the keys of the fragments whose cooldown this reply starts. */
  acted: string[];
}

export type EditedReply = Pick<Reply, "text" | "shown" | "feedback">;

/** To add a pass, declare one of these and list it in `edit.ts`. */
export interface EditorPass {
  /** What the Inspector calls the pass if it throws. */
  name: string;
  isOn(snapshot: Snapshot): boolean;
  /** The tokens of its longest task, or 0 if its calls do not extend the Writer's request. */
  room(snapshot: Snapshot): number;
  /** Returns what it changes of the reply. It must start no call after Stop. */
  run(context: EditContext, draft: string): Pass<Partial<EditedReply>>;
}
