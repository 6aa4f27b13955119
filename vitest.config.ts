import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    // Tests start real compilers and nodes, on machines that may be small and busy.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
