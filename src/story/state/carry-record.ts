import { z } from "zod";

const slotSchema = z.object({
  fragment: z.string(),
  /** By scene: the round there that was the latest when its state was last read. */
  rounds: z.record(z.string(), z.number()),
  /** The keys of the entries that any scene held then. One that this scene lacks has gone. */
  known: z.array(z.string()),
});

/** What a branch has taken in from the other scenes of its campaign. It holds none of their words. */
export const carryRecordSchema = z.object({
  slots: z.array(slotSchema),
});

export type CarryRecord = z.infer<typeof carryRecordSchema>;
export type CarriedSlot = z.infer<typeof slotSchema>;

/** The record with only the slots that `keep` returns. */
export const withCarriedSlots = (
  record: CarryRecord | undefined,
  keep: (slots: CarriedSlot[]) => CarriedSlot[],
) => record && { ...record, slots: keep(record.slots) };
