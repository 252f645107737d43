import { FULL_CARD, figure, json, pngCard, upload } from "./cards.ts";
import { jsonFile, worldInfo } from "./lore.ts";
import { addServer, cardFile, fragmentFile, openTable } from "./table.ts";

export const setupJson = (keys = {}) => ({
  kind: "troupe-setup",
  format: 1,
  title: "Tea",
  premise: "A tea house.",
  cast: [{ card: { name: "Mirel", description: "Keeps the keys.", first_mes: "Tea?" } }],
  ...keys,
});

export const setupFile = (keys) => ({ file: { name: "tea.json", data: json(setupJson(keys)) } });

export const pictureUrl = async (colour) =>
  `data:image/png;base64,${(await figure(colour)).toString("base64")}`;

export const bookOn = (key, content, name = "Atlas") =>
  worldInfo([{ key: [key], content }], { name });

export const stateItem = (id, keys) => ({
  id,
  label: id,
  field_type: "state",
  description: `Track ${id}.`,
  ...keys,
});

export async function exportedSetup(person) {
  const answer = await person.runs("/setup export");
  const [file] = answer.message.files;
  return { answer, file, text: String(file?.data) };
}

export const endsScene = async (owner) =>
  owner.presses((await owner.runs("/scene end")).message, "End the scene");

export const deletesSetup = async (author, setup) =>
  author.presses((await author.runs("/setup delete", { setup })).message, "Delete");

/** Two servers, and a model that answers anything. */
export async function openTwoServers(options) {
  const table = await openTable(options);
  const other = addServer(table.house);
  await table.settled();
  table.model.otherwise(({ tool }) => (tool ? {} : "A pause."));
  return { ...table, other };
}

/** Has Ana build a scene with one of everything that a set-up holds. */
export async function buildFerry({ ana }) {
  const { orb, ...extensions } = FULL_CARD.data.extensions;
  const fragments = { ...orb.fragments, interactive: orb.fragments.interactive.slice(0, 1) };
  const brask = {
    ...FULL_CARD,
    data: { ...FULL_CARD.data, extensions: { ...extensions, orb: { fragments } } },
  };
  await ana.runs("/character import", upload(await pngCard(brask, "#00ff00")));
  await ana.runs("/character import", { file: cardFile({ name: "Mirel", description: "Plain." }) });
  await ana.runs("/lore import", { file: jsonFile(bookOn("mill", "The mill is haunted.")) });
  const items = [
    stateItem("tide", { state_initial: "Ebbing" }),
    stateItem("moon", { enabled: false, state_initial: "Waxing" }),
    stateItem("unused", { enabled: false }),
  ];
  await ana.runs("/fragment import", { file: fragmentFile(items) });
  await ana.runs("/scene start title:Night Ferry premise:Fog on the river. character:Brask");
  for (const character of ["Narrator", "Mirel"]) await ana.runs("/cast add", { character });
  await (await ana.runs("/cast sheet character:Brask")).submit({ Description: "He hides a key." });
  await ana.runs("/cast mute character:Mirel");
  await ana.runs("/cast npc name:Pip description:A stowaway with a stolen map.");
  await ana.runs("/lore attach book:Atlas");
  await ana.runs("/scene set length:short lines:Spiders note:The ferry will sink.");
}
