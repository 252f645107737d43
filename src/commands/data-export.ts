import { z } from "zod";
import { button, buttons } from "../bot/components.ts";
import { counted, lines } from "../lib/text.ts";
import { memberJson } from "../privacy/export-member.ts";
import { serverJson } from "../privacy/export-server.ts";
import { type ExportRequest, inParts, type Part, type Piece } from "../privacy/parts.ts";
import { LenientReader } from "../privacy/reader.ts";
import type { Viewer } from "../scenes/visible.ts";
import type { CallUsing } from "./kit/call.ts";
import { type Action, action, command } from "./kit/declare.ts";

/** An interaction can be answered for 15 minutes, and the parts that are under way need some. */
const SENDING_MS = 10 * 60_000;

const continuationSchema = z.object({ part: z.coerce.number().int().min(2), place: z.string() });

const uses = ["clock", "closing"] as const;

interface DataExport {
  name: string;
  about: string;
  pieces(request: ExportRequest): AsyncIterable<Piece>;
  /** Sends the rest. Its arguments are those that `send` takes. */
  goOn: Action;
}

function howToUse(name: string, { number, last, next }: Part): string | undefined {
  if (number === undefined) return undefined;
  if (next) return `Part ${number}. There is more: keep the parts so far, and press the button.`;
  if (!last) return `Part ${number}. More will follow.`;
  const whole = `${name}.json.gz`;
  return `Part ${number}, the last. Join them in order, and then unpack that: \`cat ${whole}.* > ${whole}\`, or on Windows \`copy /b ${whole}.001+${whole}.002 ${whole}\`, naming every part.`;
}

/** Sends an export, a part to a message. When time runs out or Troupe stops, a button goes on with it. */
async function send(
  { store, serverId, answer, at, clock, closing }: CallUsing<(typeof uses)[number]>,
  { name, about, pieces, goOn }: DataExport,
  args: readonly string[] = [],
): Promise<void> {
  const reader = new LenientReader();
  const from = continuationSchema.safeParse({ part: args[0], place: args[1] }).data;
  const parts = inParts(name, pieces({ store, serverId, reader, after: from?.place }), {
    from,
    mustStop: () => closing.aborted || clock.now() - at > SENDING_MS,
  });
  for await (const part of parts) {
    const { file, number = 1, last, next } = part;
    const unreadable = last || next ? reader.damage.size : 0;
    await answer.tell({
      content: lines(
        number === 1 && about,
        howToUse(name, part),
        unreadable > 0 && `Left out: ${counted(unreadable, "damaged record")}.`,
      ),
      files: [file],
      components: buttons(
        next && button("Send the rest", goOn.id(next.part, next.place), "primary"),
      ),
    });
  }
}

export const exportMine: Action = action({
  name: "privacy-export",
  access: "anyone",
  uses,
  run(call, { args }) {
    const pieces = (request: ExportRequest) => memberJson(request, call.actor.id);
    const about = "Your lines, personas, whispers, pins and token counts on this server.";
    return send(call, { name: "my-troupe-data", about, pieces, goOn: exportMine }, args);
  },
});

export const exportRestOfServer: Action = action({
  name: "server-export",
  access: "manager",
  uses,
  run: (call, { args }) => send(call, wholeServer(call), args),
});

const wholeServer = (viewer: Viewer): DataExport => ({
  name: "troupe-server",
  about:
    "This holds every scene whose channel you can read, with players' personas, pins, and the state and notes that only owners see. Keep it private. It has no keys, whispers or Inspector records.",
  pieces: (request) => serverJson(request, viewer),
  goOn: exportRestOfServer,
});

export const serverExportCommand = command({
  name: "server export",
  description: "Download this server's characters, lore, settings and stories",
  access: "manager",
  uses,
  run: (call) => send(call, wholeServer(call)),
});
