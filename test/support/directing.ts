/** A Director field, as a fragment file has it. */
export const field = (id, more) => ({
  id,
  field_type: "string",
  description: `Describe the ${id}.`,
  ...more,
});

export const FOG = {
  id: "fog",
  description: "Nobody can see.",
  prompt_text: "Write by ear.",
  negative_prompt: "The fog has lifted.",
};

/** Has the Director give this answer, and the Writer some prose, whenever nothing is scripted. */
export const alwaysDirects = (model, answer) =>
  model.otherwise(({ tool }) => (tool ? answer : "So it goes."));

export const lastTask = (model) => model.writerRequests.at(-1).last;

/** The text of every page of a screen, from the one that it shows to its last. */
export async function pagesOf(person, message) {
  const pages = [message.text];
  while (message.controls.some(({ label, disabled }) => label === "Next" && !disabled)) {
    await person.presses(message, "Next");
    pages.push(message.text);
  }
  return pages;
}

/** Opens one step of the latest exchange, or of the one that `line` finds, and presses Prompt. */
export async function promptOf(owner, step, line = "/inspect") {
  const { message } = await owner.runs(line);
  await owner.picks(message, "Look closer", step);
  const answer = await owner.presses(message, "Prompt");
  return { said: answer.text, file: answer.message.files[0]?.data.toString() };
}
