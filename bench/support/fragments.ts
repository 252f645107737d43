const interactive = [
  {
    id: "luck",
    label: "Luck",
    field_type: "decision",
    decision_type: "noul",
    decision_resolution: "roll",
    decision_state_template: "{{last_message}}",
    decision_instructions: "Does the attempt work?",
    decision_criteria: { true: "It works", false: "It fails" },
    decision_outputs: { true: "The attempt works.", false: "The attempt fails." },
  },
  { id: "pacing", label: "Pacing", field_type: "string", description: "How fast the scene moves." },
  { id: "trust", label: "Trust", field_type: "state", description: "How far Mirel trusts them." },
];

/** Gives a server a decision, a Director field and an after-reply state, as its manager would. */
export async function directScenes({ player, channels: [channel] }) {
  const data = Buffer.from(JSON.stringify({ mood: [], interactive }));
  const file = { name: "fragments.json", data };
  await (await player.run(channel, "/fragment import", { file })).done();
}
