import type { DestinationStream } from "pino";
import { z } from "zod";

const lineSchema = z.looseObject({
  time: z.coerce.date(),
  level: z.string(),
  msg: z.string().default(""),
});

/** Turns pino's JSON into lines for a person who is watching. */
export function readableLog(output: DestinationStream): DestinationStream {
  return {
    write(line) {
      const { time, level, msg, ...fields } = lineSchema.parse(JSON.parse(line));
      const details = Object.keys(fields).length > 0 ? ` ${JSON.stringify(fields)}` : "";
      output.write(`${time.toTimeString().slice(0, 8)} ${level.padEnd(5)} ${msg}${details}\n`);
    },
  };
}
