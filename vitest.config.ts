import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/run-setup.ts",
    setupFiles: ["test/support/worker-setup.ts"],
    // Nothing is mocked by module, and loading discord.js afresh for each file is slow.
    isolate: false,
    maxWorkers: "100%",
    // Only a guard against hangs: tests wait on events, never on the time.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
