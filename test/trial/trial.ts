import { openDatabase } from "../../src/storage/database.ts";
import { openRig } from "../faults/rig.ts";
import { checksOf } from "./checks.ts";
import { countEvenings } from "./counts.ts";
import { EVENINGS, PLAYERS } from "./evenings.ts";
import { openFolder } from "./folder.ts";
import { Recorder } from "./recorder.ts";
import { reportText } from "./report.ts";
import { Table } from "./table.ts";
import { outcomeOf, transcriptOf } from "./transcript.ts";

export const errorsIn = ({ stdout, stderr }) => [
  ...stdout.split("\n").filter((line) => /"level":"(error|fatal)"/.test(line)),
  ...stderr.split("\n").filter(Boolean),
];

/** A Judge with a proxy of its own is left alone: that proxy could not reach ours. */
async function recorded(settings, recorder) {
  const changed = { ...settings };
  for (const name of ["MODEL_URL", "AGENT_URL", ...(settings.JUDGE_PROXY ? [] : ["JUDGE_URL"])]) {
    if (settings[name]) changed[name] = await recorder.through(settings[name]);
  }
  return changed;
}

/** The host's `MODEL_CONTEXT`, unless the evening wants less. */
function contextFor({ context }, { MODEL_CONTEXT: given }) {
  const tokens = Number.parseFloat(given) * (/k$/i.test(given) ? 1024 : 1);
  return !context || tokens < context ? given : String(context);
}

/**
 * Has the bot built in `dist` play the evenings in `names`, with at most `limit` rounds of each or its own in `limits`, and
 * resolves to the report. `settings` are the bot's variables. Files are saved after every round.
 */
export async function runTrial({
  dist,
  settings,
  out,
  names,
  limit = Infinity,
  limits = {},
  protocolOnly = false,
  signal = new AbortController().signal,
  print = console.log,
}) {
  const folder = openFolder(out, settings);
  const recorder = new Recorder(folder.saveCall);
  const rig = await openRig(dist, await recorded(settings, recorder));
  const guild = rig.discord.addGuild("Trial");
  const players = PLAYERS.map((name, place) =>
    guild.addMember(name, { permissions: place === 0 ? ["ManageGuild", "ManageChannels"] : [] }),
  );
  const roundsOf = (name) => EVENINGS[name].rounds.slice(0, limits[name] ?? limit);
  const evenings = [];
  const bots = [];
  let database;
  let stoppedBy;

  function saveAll() {
    const facts = {
      model: settings.MODEL_NAME,
      planned: names.flatMap(roundsOf).length,
      evenings: Object.fromEntries(evenings.map((it) => [it.name, countEvenings([it])])),
      total: countEvenings(evenings),
      logErrors: bots.flatMap(errorsIn),
      violations: [...rig.discord.violations],
      stoppedBy,
    };
    const report = { ...facts, checks: checksOf(facts, { protocolOnly }) };
    for (const evening of evenings) folder.save(`${evening.name}.md`, transcriptOf(evening));
    folder.save("bot.log", bots.map(({ stdout, stderr }) => stdout + stderr).join(""));
    folder.save("report.txt", `${reportText(report)}\n`);
    folder.saveJson("report.json", report);
    return report;
  }

  async function play(name, signal) {
    const { opening, rounds, probes, needsSummary } = EVENINGS[name];
    const channel = guild.addChannel(name);
    const table = new Table({ channel, players, database, recorder, signal });
    const evening = { name, opening: await table.open(opening), rounds: [] };
    evenings.push(evening);
    for (const [index, posts] of roundsOf(name).entries()) {
      const round = { ...(await table.playRound(posts, index + 1)), probe: probes?.[index] };
      evening.rounds.push(round);
      saveAll();
      print(`${name} ${round.number}/${roundsOf(name).length}: ${outcomeOf(round)}`);
    }
    if (
      needsSummary &&
      roundsOf(name).length === rounds.length &&
      !evening.rounds.some((it) => it.summaries.length > 0)
    ) {
      evening.compression = [await table.compress()];
    }
  }

  /** The running bot, which is started anew for an evening that wants another context. */
  async function botFor(name) {
    const context = contextFor(EVENINGS[name], settings);
    const running = bots.at(-1);
    if (running && running.context === context) return running;
    running?.child.kill();
    await running?.exit;
    const bot = await rig.start({ MODEL_CONTEXT: context });
    const exited = new AbortController();
    bot.exit.then(() => exited.abort(new Error("The bot exited.")));
    bots.push(Object.assign(bot, { context, exited: exited.signal }));
    return bot;
  }

  try {
    for (const name of names) {
      const { exited } = await botFor(name);
      database ??= await openDatabase(rig.databaseUrl);
      await play(name, AbortSignal.any([signal, exited]));
    }
  } catch (error) {
    stoppedBy = (signal.aborted ? signal.reason : error).message;
  }
  try {
    return saveAll();
  } finally {
    await database?.disconnect();
    await rig.close();
    recorder.close();
  }
}
