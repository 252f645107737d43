/** The id of a button, select or form: its action's name, and that action's arguments. */
export const customId = (action: string, ...args: (string | number)[]): string =>
  [action, ...args].join(":");

export function readCustomId(id: string): { action: string; args: string[] } {
  const [action = "", ...args] = id.split(":");
  return { action, args };
}
