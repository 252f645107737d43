import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Only a guard against hangs: tests wait on events, never on the time.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
