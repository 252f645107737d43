import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { openDatabase } from "../../src/storage/database.ts";
import { EACH, openCompany, SHOWN, withKeys } from "./company.ts";
import { yesNo } from "./decisions.ts";
import { compresses, isSummary, value } from "./state.ts";

/** Which of the words are in the database's files, byte for byte. */
export async function onDisk({ house }, words) {
  const folder = join(house.folder, "data");
  const files = await Promise.all((await readdir(folder)).map((it) => readFile(join(folder, it))));
  return words.filter((word) => files.some((bytes) => bytes.includes(word)));
}

/** Runs SQL on the bot's database, beside the bot. */
export async function sql({ house }, statement, ...values) {
  const database = await openDatabase(house.env.DATABASE_URL);
  return database.store.query(statement, ...values).finally(() => database.disconnect());
}

export const rowsOf = (table) => sql(table, "SELECT key, value FROM keyv ORDER BY key");

export async function erases(person) {
  const asked = await person.presses((await person.runs("/privacy")).message, "Erase my data");
  return person.presses(asked.message, "Erase for good");
}

export const erasesServer = async (manager) =>
  manager.presses((await manager.runs("/server erase")).message, "Erase everything");

export function jsonIn({ message }) {
  const [{ name, data }] = message.files;
  return JSON.parse(name.endsWith(".gz") ? gunzipSync(data) : data);
}

/** Ben plays as Zorvath, and every word of his starts with "canary". Models repeat what they can. */
export async function openAviary(options) {
  const fragments = [value("health", { ...EACH, ...SHOWN }), withKeys(yesNo("luck"), EACH, SHOWN)];
  const table = await openCompany(fragments, options);
  const { ana, ben, cy, model, round, records, wait } = table;
  const echo = ({ text }) => [...new Set(text.match(/canary\w+/g))].join(" ");
  model.otherwise((request) => {
    if (isSummary(request)) return `So far: a tale. Mirel heard ${echo(request) || "nothing"}.`;
    if (request.tool !== "direct_scene") return request.tool ? {} : "Mirel nods.";
    return { speaking_plan: [{ speaker: "Mirel", cue: echo(request) }] };
  });

  await round({ ana: "I open the door." });
  await ben.runs("/persona set name:Zorvath description:canaryPersona");
  await ben.runs("/whisper character:Mirel text:canaryWhisper");
  records({
    health: [
      { player: "Zorvath", value: "canaryWound" },
      { player: "Ana", value: "Unhurt" },
    ],
  });
  const first = ben.posts("canaryFirst");
  await round({ ana: "I follow." });
  await cy.says("What was that?", { replyTo: first });
  await round({ ben: "canaryBranch" });
  await ana.runs("/reply undo");
  await round({ ana: "Onward." });
  await round({ ana: "And on." });
  await compresses(ana);
  await ana.runs("/scene checkpoint title:Saved");
  await round({ ben: "canaryLate" });
  await ana.runs("/scene set rounds:go");
  ben.posts("canaryOpen");
  await wait(5);

  const words = ["Persona", "Whisper", "Wound", "First", "Branch", "Late", "Open"];
  return { ...table, his: [...words.map((it) => `canary${it}`), "Zorvath", ben.id, first.id] };
}
