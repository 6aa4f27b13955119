import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

/** What is slow by nature: limits of size, timeouts, browsers, servers and long compiles. */
const SLOW = [
  "test/**/*.slow.test.ts",
  "test/limits/*.test.ts",
  "test/reports/pages*.test.ts",
  "test/fuzz/distributed*.test.ts",
];

const DIST = fileURLToPath(new URL("dist/", import.meta.url));

// End-to-end tests load the build, as the workers and the CLI do: once, and at its real speed.
const endToEnd = {
  globalSetup: "test/support/build.ts",
  setupFiles: "test/support/each-file.ts",
  alias: [{ find: /^(\.\.\/)+src\//, replacement: DIST }],
  server: { deps: { external: [/\/dist\//] } },
};

const common = {
  isolate: false,
  // Tests start real compilers and nodes, on machines that may be small and busy.
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

export default defineConfig({
  test: {
    globalSetup: "test/support/warm-solc.ts",
    // One more than there are cores, since tests often wait for a process that they have started.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    projects: [
      { test: { name: "unit", include: ["src/**/*.test.ts"], ...common } },
      {
        test: {
          name: "e2e",
          include: ["test/**/*.test.ts"],
          exclude: SLOW,
          ...common,
          ...endToEnd,
        },
      },
      { test: { name: "slow", include: SLOW, ...common, ...endToEnd } },
    ],
  },
});
