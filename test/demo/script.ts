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
}
