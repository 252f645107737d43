/** Runs sliced work to its end without pausing. */
export function finish(work) {
  for (let step = work.next(); ; step = work.next()) if (step.done) return step.value;
}

/** SillyTavern world info that holds these entries. */
export const worldInfo = (entries, settings = {}) => ({
  ...settings,
  entries: Object.fromEntries(entries.map((entry, uid) => [uid, { uid, key: [], ...entry }])),
});

export const jsonFile = (json, name = "book.json") => ({
  name,
  data: Buffer.from(JSON.stringify(json)),
});
