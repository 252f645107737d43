import type { Stopped } from "../../scenes/actions/stop.ts";
import type { SlotWork } from "../../scenes/slots.ts";

const REPLY_STOPPED = "Stopped. `/reply continue` goes on from here.";

const WHAT_STOPPED: Record<SlotWork, string> = {
  replies: REPLY_STOPPED,
  finishing: REPLY_STOPPED,
  state:
    "Stopped the update of state. The replies stay, but what they changed may not be recorded.",
  records:
    "Troupe was copying or clearing this scene's records. Stop cancels an export, but not a checkpoint or a purge of state.",
};

/** What the person who used Stop is told. */
export const stoppedText = ({ work, waitingReply, roundRests }: Stopped): string =>
  [
    WHAT_STOPPED[work],
    waitingReply && "The reply that was asked for is called off.",
    roundRests && "New messages are kept, and answered once someone writes or uses `/go`.",
  ]
    .filter(Boolean)
    .join(" ");
