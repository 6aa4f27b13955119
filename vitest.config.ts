import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    globalSetup: "test/support/warm-solc.ts",
    isolate: false,
    setupFiles: "test/support/fresh-modules.ts",
    // The default leaves a core free, which on two cores is half of them.
    maxWorkers: Math.min(availableParallelism(), 8),
    // Tests start real compilers and nodes, on machines that may be small and busy.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
