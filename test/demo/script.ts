const CARD = {
  spec: "chara_card_v2",
  spec_version: "2.0",
  data: {
    name: "Old Maud",
    description: "An eel-catcher who has been asleep under the nets.",
    character_book: {
      entries: [
        { keys: ["bell"], content: "The drowned bell rings once for each lie told afloat." },
      ],
    },
  },
};

export async function playScript(room) {
  const { ana, ben } = room;
  await room.run(ana, "/scene start");
  await room.run(ben, "/persona set name:Corin description:A lamplighter's son, going home.");
  await room.say(
    [ana, "Ana. My sister's in Lantern Quay, and she's stopped writing."],
    [ben, "*I drop a coin in her palm.* Corin. I was born there."],
    [ben, "// brb, kettle"],
  );
  await room.say([ben, "Fenwick, what's in the satchel?"]);
  await room.press(ben, "Regenerate");
  await room.press(ben, "◀");

  for (const id of ["on-edge", "outcome", "inventory", "plain-speech"]) {
    await room.run(ana, `/fragment enable fragment:${id}`);
  }
  await room.say([ana, "*While Fenwick watches the water, I slip a letter from the satchel.*"]);
  await room.press(ana, "Inspect");
  await room.run(ana, "/state show");

  const file = { name: "maud.json", data: Buffer.from(JSON.stringify(CARD)) };
  await room.run(ana, "/character import", { file });
  await room.run(ana, "/cast add character:Old Maud");
  await room.run(ben, "/whisper character:Old Maud text:I was not born there.");
  await room.run(ben, "/roll dice:2d6+1");
  await room.say([ben, "*I lean out to listen.* Old Maud, is that a bell?"]);
}
