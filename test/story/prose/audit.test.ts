import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { audit } from "../../../src/story/prose/audit.ts";
import { STARTER_PHRASES } from "../../../src/story/prose/phrases.ts";

const SCENE = {
  phrases: STARTER_PHRASES,
  recentReplies: [],
  playersText: "",
  names: ["Mara", "Captain Brask Vane"],
};

/** Checks that just the sentences in square brackets are flagged, and all as `kind`. */
function flags(kind) {
  return (marked, scene = {}) => {
    const draft = marked.replace(/[[\]]/g, "");
    const found = audit(draft, { ...SCENE, ...scene });
    expect(found.map(({ kind, span }) => [kind, draft.slice(span.start, span.end)])).toEqual(
      [...marked.matchAll(/\[(.*?)\]/gs)].map(([, sentence]) => [kind, sentence]),
    );
  };
}
const table = (kind, rows) =>
  describe(kind, () => {
    test.each(rows.map((row) => (Array.isArray(row) ? row : [row, {}])))("%j", flags(kind));
  });

table("banned_phrase", [
  'She waits. ["Go," she says, barely above a whisper.] He goes.',
  "[*A shiver runs down Mara’s spine.*] Rain falls.",
  "[She COULDN’T help but *feel* cold.]",
  ["The cathedral is shut. [A cat sleeps.]", { phrases: ["cat"] }],
  ["Le café ferme.", { phrases: ["caf"] }],
  ["[Dr. Vane paid (in gold).] He left.", { phrases: ["(in gold)"] }],
  ["下雨了。[她的嘴角微微上扬。]", { phrases: ["嘴角微微上扬"] }],
  ["東京都に住む。[京都が好きだ。]", { phrases: ["京都"] }],
  ["😊 Hm. [Her ORBS shone.]", { phrases: ["/(/", "/x*/", "/\\borbs?\\b/"] }],
  [`${"a".repeat(5000)}!`, { phrases: ["/(a+)+$/", "/(a|aa)+b/"] }],
]);

test("every starter pattern finds the wording that it is for, and leaves plain wording", () => {
  const stale = `A chill ran down his spine. She let out a breath she didn't know she held.
His eyes gleam with mischief. The smile doesn't quite reach her eyes. The question hangs in the air.
The air was thick with smoke. A smirk tugs at his mouth. Her voice is barely audible.
He spoke, voice laced with scorn. I couldn't shake the feeling. Her heart hammers against her ribs.
Lamps cast long shadows. The sun dipped below the horizon. The wood seems to hold its breath.
Dust motes danced.`;
  const patterns = STARTER_PHRASES.filter((phrase) => phrase.startsWith("/"));
  const finds = (text, phrases) =>
    audit(text, { ...SCENE, phrases }).filter(({ kind }) => kind === "banned_phrase");
  expect(patterns.filter((pattern) => finds(stale, [pattern]).length !== 1)).toEqual([]);
  const plain = "She took a deep breath. Her hair was thick with dust. He can't reach the shelf.";
  expect(finds(plain, STARTER_PHRASES)).toEqual([]);
});

table("repeated_opener", [
  "She opens the door. [She looks around for him.] [She is alone here now.] [She sits on the bed.] [She takes off one boot.] [She waits for the bell.]",
  "She felt very cold. Rain fell. [She felt the wind rise.] [She felt nothing at all.] A dog barked. [She felt it come closer.]",
  "He knows there is a key. The fire dies. [He knows there are guards.] Dawn comes. [He knows there will be blood.]",
  "Она видела старую дверь. [Она видела свой дом.] [Она видела свет в окне.] [Она видела его тень.]",
  "She opens the door. She looks around for him. She is alone here now. She sits on the bed. She takes off one boot.",
  "She opens the door. She looks around for him. She is alone here now. Rain falls. She sits on the bed. She takes off one boot. She waits for the bell.",
  "She felt very cold. She felt the wind rise. She felt nothing at all.",
  `He knows there is a key. He knows there are guards. ${"Rain falls. ".repeat(6)}He knows there will be blood.`,
  "She ran. She fell. She rose. She ran. She fell. She rose.",
  "The door is shut. The lamp burns low tonight. The dog sleeps on. The rain has not stopped. The clock has run down. The bed is still made.",
  "Brask Vane opens the door. Brask Vane looks around him. Brask Vane is alone here. Brask Vane sits right down.",
  '"I will not go. I will not kneel. I will not beg you."',
  '"One?" She asks it twice. "Two?" She asks it again. "Three?" She asks once more.',
  "- You can take the road.\n- You can wait here.\n- You can turn back now.",
]);

table("repeated_shape", [
  "Turning away, she shut the door. [Sighing, he took up the lamp.] [Holding her breath, Mara followed him down.]",
  "She turned to him, her voice low. [He stepped back, his jaw tight.] [Mara only watched, her hands still.]",
  "He ran for it, clutching the map. [The guards gave chase, shouting his name.] [Dogs joined in too, barking madly.]",
  "She took the cup and drank the tea. [He shut the door and lit the lamp.] [They crossed the yard and woke the groom.]",
  "She turned to him, her voice low. He stepped back, his jaw tight. Rain fell.",
  "She took the old cup. He shut the cellar door. They crossed the empty yard.",
  "Dann kam der Regen, kalt und schwer. Niemand sprach ein Wort, auch Mara nicht. Am Morgen war alles still, fast friedlich.",
]);

table("not_but", [
  "[It was not fear, but hunger.]",
  "[She spoke not with anger but with pity.]",
  '["This isn’t a request, but an order."]',
  "[It wasn't a house—it was a tomb.]",
  "[It wasn't anger.] [It was something older.]",
  "[He stayed not because he cared, but because he was tired.]",
  "[The word was not praise.] [It was a warning.]",
  "[She was not tired, but bored.]",
  `["You aren't just late; you're lost."]`,
  "[The guild’s not a club, girl.] [It’s a family.]",
  `["You're not brave," he says softly.] ["You're new."]`,
  "[This was never about trust.] [It was about leverage.]",
  "[She isn't crying.] [She's calculating.]",
  "[He was no longer a guest, but a hostage.]",
  "[What she felt was not relief, exactly, but something quieter.]",
  "[Not because I like you.] [Because I need you.]",
  "[I don't want your gold.] [I want your name.]",
  "[She doesn't just enter a room, she annexes it.]",
  "[What strikes you isn't the blood.] [It's the shoes.]",
  "She was not tired, but bored, as anyone would be who had sat since noon in that room with those people and heard the same tale told four times.",
  "I don't want the whole place broken up. I want to do a lot of things first.",
  "It was not the end, but the crowd cheered.",
  "It was not the coat that she had left on the train last week. It was a grey one.",
  "It was not a storm, whatever the old men on the quay said. It was a quiet night.",
  "It was not a wolf. It was a dog that would not leave.",
  "She was not hurt, but staying.",
  "He did not go home, but he did call.",
  "She didn't answer. She looked away.",
  `"It isn't pretty, but it's home."`,
  "He isn't looking at you. He is tightening the mule's girth.",
  "It was not locked. It was a heavy door.",
  "It wasn't a wolf. It wasn't a dog.",
  "Though he was not rich, he was generous.",
  "I was not hungry. She was thirsty.",
  "It is not a ship. It was a gift.",
  "The bill was not paid; but meanwhile, life went on.",
  "It came not with an army of white cockades, but with a stick.",
  "This is not the Golden City. It is a swamp.",
  `"It's not a ship." "It's a whale."`,
  `"It's not a threat." It is a lie.`,
  "It was not a ship.\n\nIt was a cold night.",
  "Is it not a ship? It is a whale.",
  "She did not answer, but she smiled.",
  "She did not run, but walked.",
  "It was not far, but the road was bad.",
  "He was not a tall man, but the crowd parted.",
  "It is not only cold but wet.",
  '"Not yet, but soon," she says.',
  '"Not tea, but coffee."',
  "It was not Mara but Brask.",
  "It wasn't his fault. It was raining.",
  "Believe it or not, but he came.",
]);

const earlier = {
  recentReplies: [
    "She tucks a loose strand of hair behind her ear. Captain Brask Vane waits at the edge of the cliff.",
    "她把一缕散落的头发轻轻别到耳朵后面，望着远处的群山。",
  ],
};
table("recycled_phrase", [
  ["Rain falls. [Mara tucks a loose strand of hair behind her ear.]", earlier],
  ["天亮了。[她把一缕散落的头发轻轻别到耳朵后面。]", earlier],
  ["Gulls wheel at the edge of the cliff.", earlier],
  ["Captain Brask Vane waits at the gate.", earlier],
  [
    "Snow hides the Abbey of Our Lady of Thorns.",
    { recentReplies: ["Bells ring in the Abbey of Our Lady of Thorns."] },
  ],
]);

const said = {
  playersText: "Ana: I found a stolen crown. I slam the rusty key onto the table. Is the inn open?",
};
table("echo", [
  ["[You slam the rusty key onto the table.] Mara jumps.", said],
  ['Mara blinks. ["A stolen crown?" she says.] "Show me."', said],
  ['"The inn is open." She picks up the rusty key.', said],
  ['["The inn?"] She laughs.', said],
  ['*She looks up.* ["Stolen?"]', said],
  ["*She looks up.* [Stolen?] Show me.", said],
  ['[She asks, "Your crown, Ana?"]', said],
  ['["Wait, a crown?"]', said],
  ['[Slowly, at last, she asks, "A crown?"]', said],
  ['["Stolen," she repeats.]', said],
  ['["My brother?"]', { playersText: "We must find your brother." }],
  ['["Die Fähre?"] Sie sieht ihn an und sagt nichts mehr.', { playersText: "Wo ist die Fähre?" }],
  ['"Stolen," she says.', said],
  ['"Whose crown?"', said],
  ['"Sit down." She pours. "The inn?"', said],
  ['"Is it?"', { playersText: "Is it far?" }],
  ['"Really?"', { playersText: "I really must go." }],
  ['"Mara?"', { playersText: "Mara sent me." }],
  ['"Harrow Fen?"', { playersText: "We are bound for Harrow Fen." }],
  [
    "The Tower of Seven Pale Winds is shut.",
    { playersText: "i seek the tower of seven pale winds" },
  ],
  [
    "The old salt road north is flooded.",
    { playersText: "We ride along the old salt road north." },
  ],
  [
    "[You run to the gate and ring the brass bell.]",
    { playersText: "I run to the gate and ring the brass bell." },
  ],
]);

test("ordinary prose is clean", () => {
  const draft = `The ferry was late again. Mara counted the lamps on the far bank, lost her place at
eleven, and started over.\n\n"You could swim," said Brask.\n\n"I could."\n\n"But you won't."\n\n"No," she said. "Not in these boots."\n\n*He laughs, and the sound carries further than he meant it to.* A dog answered from somewhere upriver. She did not look at him, but she moved over on the bench, and after a while he sat. It wasn't much of a bench. It was, he supposed, what the county could afford.`;
  expect(audit(draft, { ...SCENE, ...earlier, ...said })).toEqual([]);
});

test("findings come in reading order and quote the words", () => {
  const draft =
    "It was not fear, but hunger. She felt the dust motes dance. She felt the rusty key onto the table. She felt the cold.";
  expect(audit(draft, { ...SCENE, ...said }).map(({ detail }) => detail)).toEqual([
    'says what it is not before what it is ("not fear, but hunger")',
    'uses the banned wording "dust motes dance"',
    'starts with "She felt the", like other sentences near it',
    `repeats the player's words "the rusty key onto the table"`,
    'starts with "She felt the", like other sentences near it',
  ]);
});

test("whatever the text, findings lie on trimmed stretches of it", () => {
  const bits = fc.constantFrom("cat", "not ", "but ", "She felt ", "雨", "😊", ...' *"“”.,\n—(');
  fc.assert(
    fc.property(fc.string({ unit: bits, maxLength: 60, size: "max" }), (noise) => {
      const draft = `${noise} cat ${noise}`;
      const found = audit(draft, { ...SCENE, phrases: ["cat"], playersText: noise });
      expect(found.length).toBeGreaterThan(0);
      for (const { span } of found)
        expect(draft.slice(span.start, span.end)).toMatch(/^\S(.*\S)?$/s);
    }),
    { seed: 6, numRuns: 500 },
  );
});
