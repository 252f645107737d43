import { UNNAMED } from "./counts.ts";

const none = (name, faults) => ({ name, passed: faults.length === 0, detail: faults.join("; ") });

const atLeast = (name, percent, { count, of }) => ({
  name,
  passed: of > 0 && count * 100 >= percent * of,
  detail: `${count} of ${of}`,
});

const counted = (tally, test) =>
  Object.entries(tally).flatMap(([name, count]) => (test(name) ? `${name}: ${count}` : []));

/**
 * What a trial must show. With `protocolOnly`, only what holds whatever words the model chooses.
 * `planned` is how many rounds were asked for.
 */
export function checksOf({ total, planned, logErrors, violations, stoppedBy }, { protocolOnly }) {
  const { roundsAnswered, writerRequests, causes, shown } = total;
  const unnamed = counted(causes, (cause) => cause === UNNAMED);
  const leaked = (prefix) => counted(shown, (kind) => kind.startsWith(prefix));
  const always = [
    none("nothing stopped the trial", stoppedBy ? [stoppedBy] : []),
    atLeast("every round was played", 100, { count: roundsAnswered.of, of: planned }),
    none("every round ended in a reply or a named cause", unnamed),
    // Were the Writer's requests no longer recognised, the checks on them would pass unseen.
    none(
      "the Writer's requests were recorded",
      writerRequests < roundsAnswered.count ? [`only ${writerRequests}`] : [],
    ),
    none("no story was dropped unannounced", total.dropped),
    ...(total.recalled.of > 0
      ? [
          atLeast("each old passage had left the history", 100, total.outOfHistory),
          atLeast("each old passage was recalled", 100, total.recalled),
        ]
      : []),
    none("the bot logged no error", logErrors),
    none("no rule of Discord's was broken", violations),
  ];
  return protocolOnly
    ? [
        ...always,
        none("the server rejected no request", total.rejected),
        none("no template token reached the channel", leaked("leaked template token")),
        atLeast("most later calls reused the cache", 50, total.cacheReused),
      ]
    : [
        ...always,
        atLeast("90% of rounds got a reply", 90, roundsAnswered),
        none("nothing leaked into the channel", leaked("leaked")),
        // A narrator alone calls no tool.
        ...(total.toolSteps.of > 0
          ? [atLeast("95% of tool calls gave usable arguments", 95, total.toolSteps)]
          : []),
      ];
}
