const tenths = (number) => Math.round(number * 10) / 10;
const share = ({ count, of }) => (of > 0 ? `${count}/${of}` : "-");
const spread = ({ median, worst, of }) => (of > 0 ? `${tenths(median)}, ${tenths(worst)}` : "-");
const sum = (tally, prefix = "") =>
  Object.entries(tally).reduce((all, [name, n]) => all + (name.startsWith(prefix) ? n : 0), 0);

const bothPlaces = (prefix) => (it) => `${sum(it.written, prefix)}, ${sum(it.shown, prefix)}`;

const ROWS = {
  "Rounds answered": (it) => share(it.roundsAnswered),
  "Replies failed": (it) => share(it.repliesFailed),
  "Replies asked for again": (it) => share(it.repliesAskedAgain),
  "Cuts in the Inspector": (it) => sum(it.repliesCut),
  "Writer's requests": (it) => it.writerRequests,
  "  answered with nothing": (it) => sum(it.written, "empty"),
  "  out of tokens": (it) => sum(it.written, "out of tokens"),
  "Looping (written, shown)": bothPlaces("looping"),
  "Repeated (written, shown)": bothPlaces("repeated"),
  "Leaks (written, shown)": bothPlaces("leaked"),
  "Players' lines (written, shown)": bothPlaces("player's line"),
  "Tool calls usable": (it) => share(it.toolSteps),
  "  by request sent": (it) => share(it.toolRequests),
  "Judge's questions answered": (it) => share(it.judgeQuestions),
  "Patches applied": (it) => share(it.patches),
  "Summaries accepted": (it) => share(it.summaries),
  "Old passages asked for, out of history": (it) => share(it.outOfHistory),
  "  recalled": (it) => share(it.recalled),
  "  with the answer in a chapter too": (it) => share(it.inSummary),
  "  answered rightly": (it) => share(it.answeredRightly),
  "Small talk that recalled something": (it) => share(it.smallTalkWithRecall),
  "Story dropped unannounced": (it) => it.dropped.length,
  "Requests rejected": (it) => it.rejected.length,
  "Later calls that reused the cache": (it) => share(it.cacheReused),
  "Warming requests that ran to their end": (it) => share(it.warmingFinished),
  "To first words (median, worst)": () => "",
  "  uncached tokens read": (it) => spread(it.tokensRead),
  "  tokens written": (it) => spread(it.tokensWritten),
  "  seconds": (it) => spread(it.firstWordsSeconds),
  "Seconds a round (median, worst)": (it) => spread(it.roundSeconds),
};

const TALLIES = {
  causes: "Rounds without a reply",
  writerProblems: "The Writer's problems",
  skips: "Skips",
  written: "In what the model wrote",
  shown: "In the channel",
};

function table(columns) {
  const rows = [
    ["", ...Object.keys(columns)],
    ...Object.entries(ROWS).map(([name, cell]) => [name, ...Object.values(columns).map(cell)]),
  ].map((row) => row.map(String));
  const width = (column) => Math.max(...rows.map((row) => row[column].length));
  const pad = (cell, column) => cell[column === 0 ? "padEnd" : "padStart"](width(column));
  return rows.map((row) => row.map(pad).join("   ").trimEnd());
}

/** The report as it is printed. Its last line is the verdict. */
export function reportText({ model, evenings, total, checks }) {
  const tallies = Object.entries(TALLIES).flatMap(([key, title]) => {
    const entries = Object.entries(total[key]).map(([name, count]) => `${name} (${count})`);
    return entries.length > 0 ? `${title}: ${entries.join(", ")}` : [];
  });
  const verdicts = checks.map(
    ({ name, passed, detail }) => `${passed ? "ok  " : "FAIL"} ${name}${detail && `: ${detail}`}`,
  );
  const failed = checks.filter(({ passed }) => !passed).length;
  return [
    [`Model: ${model}`],
    table({ ...evenings, all: total }),
    tallies,
    verdicts,
    [`trial: ${checks.length - failed} passed, ${failed} failed`],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
