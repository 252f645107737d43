import { z } from "zod";

/** A group of one server's scenes that are one story. Only this record says which scenes those are. */
export const campaignSchema = z.object({
  id: z.string(),
  name: z.string(),
  ownerId: z.string(),
  /** In the order in which they joined. */
  sceneIds: z.array(z.string()),
});

export type Campaign = z.infer<typeof campaignSchema>;

export const campaignOf = ({ campaigns }: { campaigns: readonly Campaign[] }, sceneId: string) =>
  campaigns.find(({ sceneIds }) => sceneIds.includes(sceneId));
