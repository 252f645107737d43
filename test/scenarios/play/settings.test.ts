import { expect, test } from "vitest";
import { addServer, openTable } from "../../support/table.ts";

const CHANGED = [
  "replies:rotate max-replies:2 rounds:everyone time-limit:30 wait:1.5 stream:final",
  "context:shared controls:owner fair-dice:true language:Old *Norse* lines:No spiders",
].join(" ");

test("/scene show says what each setting's value means", async () => {
  const { ana } = await openTable({ cast: ["Mirel"] });
  expect((await ana.runs("/scene show")).text).toContain(
    [
      "`replies: director` the Director chooses who speaks",
      "`max-replies: 3` at most, for each round",
      "`rounds: quick` `wait: 3` seconds of quiet close a round",
      "`length: medium` one to three paragraphs",
      "`stream: live` replies appear as they are written",
      "`context: private` characters know only their own sheet",
      "`knowledge: shared` characters know the whole scene",
      "`controls: players` anyone may use the story's buttons",
      "`own-state: false` only the owner corrects state",
      "`fair-dice: false` a regeneration draws again",
      "`workflow: none` replies are shown as written",
    ].join("\n"),
  );

  await ana.runs("/server set agent:false");
  expect((await ana.runs(`/scene set ${CHANGED}`)).text).toContain(
    [
      "`replies: rotate` the cast takes turns",
      "`max-replies: 2` at most, for each round",
      "`rounds: everyone` `time-limit: 30` minutes at most for everyone to write or `/pass`",
      "`length: medium` one to three paragraphs",
      "`stream: final` replies appear when done",
      "`context: shared` characters know every sheet",
      "`knowledge: shared` characters know the whole scene",
      "`controls: owner` only the owner may use the story's buttons",
      "`own-state: false` only the owner corrects state",
      "`fair-dice: true` a regeneration keeps its outcomes",
      "`workflow: translate` replies are shown in Old \\*Norse\\*, once a manager switches the Agent on",
    ].join("\n"),
  );
});

test("/server show lists the switches, then the other settings", async () => {
  const { ana } = await openTable();
  const { text } = await ana.runs("/server set length-guard:true word-limit:80 judge:off");
  expect(text).toContain(
    "`length-guard: on` Replies over the word limit are shortened. Needs the Agent.\n`fixation: off`",
  );
  expect(text).toMatch(/`images: off` .*\n`word-limit: 80` The most words .*\n`judge: off` Where/s);
});

test("a scene's settings survive export and import", async () => {
  const { ana, house, settled } = await openTable({ cast: ["Mirel"], set: CHANGED });
  const [file] = (await ana.runs("/scene export")).message.files;
  const away = addServer(house);
  await settled();
  await away.ana.runs("/scene import", { file });

  const shownTo = async (owner) => (await owner.runs("/scene show")).text.replace(/<@\d+>/, "");
  expect(await shownTo(away.ana)).toContain("No spiders");
  expect(await shownTo(away.ana)).toBe(await shownTo(ana));
});
