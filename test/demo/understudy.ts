const SPEECH = " I find that I am very frightened, and I shall explain why.";

const LINES = {
  "Hesper Quill": [
    '*She bites the coin and jerks her chin at the bow.* "A sister and a birthplace. I\'ve heard worse reasons. Take an oar each."',
    '*She keeps her eyes on the far bank.* "Row. The river listens less when it\'s being hit."',
    '"Ask me again when we\'ve landed." *Her hand has gone to the brass whistle.*',
  ],
  "Fenwick Dray": [
    '"Did you say stopped writing?" *He hugs the satchel tighter.* "Only, they haven\'t. They\'ve stopped *posting*."',
    '"Letters. Sealed ones. All of them sealed." *His ears go red.* "Nearly all."',
    '"Regulation nine." *He sits on it.* "Nobody may ask."',
    `*He turns at the rustle, a moment too late to see whose hand it was.* "One is missing.${SPEECH} Please say it isn't the grey one."`,
    '*He writes something down, and underlines it twice.* "Does anyone else hear a bell?"',
  ],
  "Old Maud": ['*The nets stir.* "Once for each lie, it rings. Born there, were you, dear?"'],
};

const ANYONE = ["*A long look across the water.*", '"Go on. I\'m listening."'];

/** Stands in for a model: it reads who is asked for, and answers from a few stock lines. */
export function understudy() {
  const spoken = new Map();

  function plan({ system, story }) {
    const cast = system.match(/(?<=^### ).+/gm) ?? [];
    const named = cast.filter((name) => story.includes(name.split(" ")[0]));
    const speakers = named.length > 0 ? named : cast;
    return speakers.map((speaker) => ({ speaker, cue: "Answer whoever asked." }));
  }

  function line(request) {
    const name = /Now write (.*)'s reply/.exec(request.last)?.[1];
    const lines = LINES[name] ?? ANYONE;
    spoken.set(name, (spoken.get(name) ?? -1) + 1);
    return lines[spoken.get(name) % lines.length];
  }

  const tools = {
    direct_scene: (request) => ({
      speaking_plan: plan(request),
      moods: request.last.includes("on-edge") ? ["on-edge"] : [],
    }),
    update_state: ({ last }) =>
      last.includes("a sealed letter") ? {} : { inventory: ["Ana: a sealed letter"] },
    editor_find_replace: ({ messages }) => ({
      patches: messages.at(-2).content.includes(SPEECH) ? [{ find: SPEECH, replace: "" }] : [],
    }),
  };
  return (request) => (request.tool ? (tools[request.tool]?.(request) ?? {}) : line(request));
}

/** Stands in for a Judge: it favours the last option but one. */
export function stockOdds({ type, options }) {
  if (type === "noul") return 0.6;
  const weights = options.map((_, index) =>
    index === options.length - 2 ? options.length + 2 : 1,
  );
  return weights.map((weight) => weight / (2 * options.length + 1));
}
