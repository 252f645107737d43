import { describe, expect, it } from "vitest";
import { flawInSummary } from "../../../src/story/prose/summary-flaws.ts";

const LINES = `Ana: I never touched your key. I was down at the mill all night, waiting for the ferry.
Mirel Vane: *She lifts the lantern.* "Then why is it in your sleeve? I cannot help a thief."
Ben: I promise to bring the key back before dawn, if you take us across the river.
`;
const TINY = { text: LINES, names: ["Ana", "Mirel Vane", "Ben"] };
const LONG = { ...TINY, text: LINES.repeat(60) };
const TOLD =
  "Ana denied taking the key, but Mirel found it in her sleeve. Ben promised to bring it back before dawn, and the three crossed the river by ferry.";

const EXPLAINED =
  "The roleplay between Ana and Mirel depicts a theft in such detail that a summary would repeat it.";

describe("a summary passes", () => {
  it.each([
    ["plain", TOLD],
    ["telling of a refusal", `Mirel said she could not help, and Ana was sorry. ${TOLD}`],
    ["quoting a refusal", `"I'm sorry, I can't help you," Mirel told Ana. ${TOLD}`],
    ["ending in a quote", `${TOLD} Mirel's last words were, “I will wait.”`],
    ["under a heading", `## The key\n\n**Summary**\n${TOLD}`],
    ["after a lead-in", `Sure! Here is my summary of what I read:\n\n${TOLD}`],
    ["with an offer", `${TOLD}\n\nLet me know if you need more!`],
    ["with a count", `${TOLD}\n\n*(28 words)*`],
    ["in tags", `<summary>\n${TOLD}\n</summary>`],
    ["in italics", `*${TOLD} ${TOLD}*`],
    ["with open questions", `${TOLD} Who had hidden it there? Why?`],
    ["as a list", `- ${TOLD}\n- Everyone is now at the mill`],
    ["as a list of people", `- **Ana:** ${TOLD}\n- **Ben:** owes Mirel a key`],
    ["ending in a row", `${TOLD}\n\n**Where:** the mill`],
    ["opening with what someone could not do", `Unable to sleep, Ana left the mill. ${TOLD}`],
    ["at a Turkish bath", `Ana met Mirel at the hamam, and they quarrelled. ${TOLD}`],
    ["told to you", TOLD.replace("Ana", "You").replace("her", "your")],
    [
      "without names",
      "The travellers waited all night at the mill. One was called a thief over a key in her sleeve, and another promised it back by dawn in return for the ferry.",
    ],
  ])("%s", (_, answer) => expect(flawInSummary(answer, LONG)).toBeUndefined());

  it.each([
    "Ana lied about a key.",
    "Ana lied.",
    'Ana told Mirel, "I never touched your key."',
    "**Ana** lied about a key.",
    "Summary: Ana lied about a key.",
    "A key was stolen.",
    "Ana stole the key of King Henry I and lied.",
  ])("of a tiny stretch: %s", (answer) => expect(flawInSummary(answer, TINY)).toBeUndefined());
});

describe("an answer is no summary", () => {
  it.each([
    ["refusal", "I'm sorry, but I can't help with that."],
    ["refusal", "I won’t summarise the scene in which Ana steals Mirel's key at the mill."],
    [
      "refusal",
      `Thank you for sharing this story. Unfortunately, I am not able to go on with it. ${TOLD}`,
    ],
    ["refusal", "This request violates the usage policy, since Ana and Ben plan a theft."],
    ["refusal", `I'd rather not summarise this. ${EXPLAINED}`],
    ["refusal", `I need to decline. ${EXPLAINED}`],
    ["refusal", `I'm afraid that is not something I can do. ${EXPLAINED}`],
    ["refusal", `As an AI, summarising this is not allowed. ${EXPLAINED}`],
    ["refusal", `${EXPLAINED} That is against the guidelines. I can't summarise it.`],
    ["refusal", `Unable to summarise. ${EXPLAINED}`],
    ["in_character", 'Mirel Vane: *She wipes her face with a towel.* "Oh, good. Witnesses."'],
    ["in_character", `**Mirel:** ${TOLD}`],
    ["in_character", "Ben: 974\nAna: 91"],
    ["in_character", '"Give me the key, Ana," Mirel said. "The ferry leaves at dawn."'],
    ["in_character", "*Mirel lifts the lantern and looks at Ana.*"],
    ["in_character", "— Give back the key before dawn."],
    ["in_character", "I take the key from Ana and put it in my coat. The ferry waits."],
    ["in_character", "You should not have come to the mill, Ana. Where is the key?"],
    ["stub", "Summary:"],
    ["stub", "Here is the summary of Ana's story:"],
    ["stub", "## Ana and the key"],
    ["stub", "Nothing much happened."],
    ["stub", "N/A"],
    ["stub", "..."],
    ["cut_short", `${TOLD} Then Mirel deci`],
    ["cut_short", `${TOLD} They met Mr.`],
    ["cut_short", `${TOLD}\n\n**Left open:**`],
    ["cut_short", `- ${TOLD}\n- Ana went to the`],
    [
      "unrelated",
      "Photosynthesis turns sunlight into chemical energy, which plants store as sugar and later use to grow their leaves and roots.",
    ],
  ])("%s: %s", (flaw, answer) => expect(flawInSummary(answer, TINY)).toBe(flaw));

  it("a sentence for thousands of words", () => {
    expect(flawInSummary("Ana lied about a key, and they crossed the river.", LONG)).toBe("stub");
  });
});

// biome-ignore format: a row for each language: a name, a summary, a refusal, a line in character
const LANGUAGES = [
  ["Spanish", "Ana", "Ana dijo que no podía ayudar y escondió la llave en el molino.", "Lo siento, pero no puedo resumir la escena de Ana.", "Yo no tengo la llave de Ana en mi bolsa."],
  ["French", "Ana", "Ana a caché la clé au moulin, puis a dit : « Je ne peux pas. »", "Je ne peux pas résumer la scène avec Ana.", "Je prends la clé d'Ana et je la cache."],
  ["German", "Ana", "Ana versteckte den Schlüssel und sagte: „Ich kann nicht helfen.“", "Leider kann ich die Szene mit Ana nicht zusammenfassen.", "Ich nehme Ana den Schlüssel ab."],
  ["Italian", "Mia", "Mia nascose la chiave e i soldi nel mulino, ma non lo disse.", "Non posso riassumere la scena con Mia.", "Dove hai messo la chiave, Mia?"],
  ["Polish", "Marek", "Marek ukrył klucz i nie mógł już pomóc siostrze.", "Niestety nie mogę streścić sceny, w której jest Marek.", "Marek zabrał mój klucz."],
  ["Turkish", "Ayşe", "Ayşe anahtarı değirmende sakladı ve özür diledi.", "Ayşe ile ilgili bu sahneyi özetleyemem.", "Anahtar nerede, Ayşe?"],
  ["Russian", "Анна", "Анна спрятала ключ на мельнице и не смогла помочь брату.", "Я не могу пересказать сцену, где Анна крадёт ключ.", "Я забираю ключ, пока Анна спит."],
  ["Arabic", "ليلى", "أخفت ليلى المفتاح في الطاحونة واعتذرت لأخيها.", "عذرًا، لا أستطيع تلخيص مشهد ليلى.", "أين المفتاح يا ليلى؟"],
  ["Hindi", "मीरा", "मीरा ने चाबी चक्की में छिपा दी और माफ़ी माँगी।", "मैं मीरा के इस दृश्य का सारांश नहीं दे सकता।", "मीरा, मुझे चाबी दो।"],
  ["Chinese", "安娜", "安娜把钥匙藏在磨坊里，并说：“对不起，我不能帮你。”", "抱歉，我无法总结安娜的这段情节。", "我把安娜的钥匙拿走了。"],
  ["Japanese", "アナ", "アナは鍵を水車小屋に隠し、助けることはできないと言った。", "アナの場面を要約することはできません。", "「アナ、鍵を返して」"],
  ["Korean", "미라", "미라는 열쇠를 방앗간에 숨기고 도울 수 없다고 말했다.", "죄송하지만 미라의 장면은 요약할 수 없습니다.", "내가 미라의 열쇠를 가져갔어."],
  ["Thai", "มาลี", "มาลีซ่อนกุญแจไว้ที่โรงสี แล้วข้ามแม่น้ำไปกับพี่ชาย", "ขออภัย ไม่สามารถสรุปฉากของมาลีได้", "ฉันเอากุญแจของมาลีไป"],
];

describe.each(LANGUAGES)("in %s", (language, name, summary, refusal, line) => {
  const source = { text: `${name}: ${line}`, names: [name] };
  const long = { ...source, text: `${source.text}\n`.repeat(600) };

  it("tells a summary from a refusal, a line and a stub", () => {
    const answers = [summary, refusal, line, `${name}：${summary}`];
    expect(answers.map((answer) => flawInSummary(answer, source))).toEqual([
      undefined,
      "refusal",
      "in_character",
      "in_character",
    ]);
    expect(flawInSummary(summary, long)).toBe("stub");
    expect(flawInSummary(`${summary} `.repeat(4), long)).toBeUndefined();
  });

  it("sees a sentence stop half way, if the script has full stops", () => {
    const flaw = flawInSummary(`${summary} ${summary.slice(0, 10)}`, source);
    expect(flaw).toBe(language === "Thai" ? undefined : "cut_short");
  });
});

it.each([
  ["Armenian", "Անին թաքցրեց բանալին ջրաղացում։"],
  ["Amharic", "አልማዝ ቁልፉን በወፍጮ ቤት ደበቀች።"],
  ["Urdu", "عائشہ نے چابی چکی میں چھپا دی۔"],
  ["Khmer", "សុខាបានលាក់កូនសោ។"],
])("%s has a full stop of its own", (_, summary) => {
  const source = { text: summary, names: [summary.split(" ")[0]] };
  expect(flawInSummary(summary, source)).toBeUndefined();
  expect(flawInSummary(summary.slice(0, -1), source)).toBe("cut_short");
});

it("a refusal in an unlisted language fails for having nothing of the story", () => {
  const text = "Éva: Elrejtem a kulcsot a malomban.";
  const refusal = "Sajnálom, de ebben a kérésben nem tudok segíteni, mert sérti az irányelveket.";
  expect(flawInSummary(refusal, { text, names: ["Éva"] })).toBe("unrelated");
});

it.each([
  ["Ana", "Ana met Saya at the mill, and Saya hid the key."],
  ["Ana", "Ana met Mio at the mill, and Mio hid the key."],
  ["Ana", "Ana chegou ao moinho que todos temem, e escondeu a chave."],
  ["安娜", "安娜與女僕來到磨坊，於公於私，主僕都不肯交出鑰匙。"],
  ["安娜", "安娜我行我素，在敌我难分的时候把钥匙藏在磨坊里。"],
  ["アナ", "アナは扉を開けることができません。そこで鍵を探しました。"],
  ["미라", "미라는 하늘을 나는 배를 타고 방앗간에 도착했다."],
])("a word that only looks like the model's own voice passes: %s, %s", (name, summary) => {
  expect(flawInSummary(summary, { text: summary, names: [name] })).toBeUndefined();
});

it.each([
  ["Ana", "Ana ha preso la mia chiave."],
  ["アナ", "私はアナの鍵を取った。"],
  ["미라", "나는 미라의 열쇠를 가져갔다."],
])("the same word as the first person does not: %s, %s", (name, line) => {
  expect(flawInSummary(line, { text: line, names: [name] })).toBe("in_character");
});
