import { openCompany } from "./company.ts";
import { allPages } from "./state.ts";

/** A company whose players have asides with Mirel. */
export async function openAsides(fragments, options) {
  const table = await openCompany(fragments, options);
  const { ana, channel, model, round, told } = table;
  const optionsFor = (text) => ({ character: "Mirel", text, answer: true });
  return {
    ...table,
    /** Whispers to Mirel. With `answer`, that is what her model writes. */
    aside(person, text, answer) {
      if (answer) model.writes(answer);
      return person.runs("/whisper", optionsFor(text));
    },
    /** Starts an aside, and resolves once the model has its request. */
    async heldAside(person, text) {
      const reply = model.streams();
      const asking = person.run(channel, "/whisper", optionsFor(text));
      await reply.started;
      await table.tick(1.5);
      const answer = await asking;
      return {
        answer,
        finish(words) {
          reply.send(words);
          reply.end();
          return answer.done();
        },
      };
    },
    /** The last message of the request for the next public reply. */
    async nextTold() {
      await round({ ana: "Onward." });
      return told();
    },
    async inspectedWhispers() {
      const { message } = await ana.runs("/inspect");
      return allPages(ana, await ana.presses(message, "Whispers"));
    },
  };
}
