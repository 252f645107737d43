import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** Vitest starts with the largest files, and the slowest one is small. */
class FaultsFirst extends BaseSequencer {
  override async sort(files) {
    const rank = ({ moduleId }) => (moduleId.endsWith("/faults.test.ts") ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/run-setup.ts",
    setupFiles: ["test/support/discord/client/preload.ts"],
    // Nothing is mocked by module, and loading discord.js afresh for each file is slow.
    isolate: false,
    // Imports work as they do in Node, without a proxy around each package.
    deps: { interopDefault: false },
    maxWorkers: "100%",
    // The tests make much short-lived garbage, and no core is spare to help collect it.
    execArgv: ["--min-semi-space-size=32", "--max-semi-space-size=64", "--single-threaded-gc"],
    sequence: { sequencer: FaultsFirst },
    // Only a guard against hangs: tests wait on events, never on the time.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
