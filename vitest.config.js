import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    // Tests import the package by name, so they run the same built files as users do.
    globalSetup: "test/support/build.js",
    server: { deps: { external: [/\/dist\//] } },
    // Optimising PGlite's WebAssembly takes more time than a test's few queries win back.
    execArgv: ["--liftoff-only"],
    // Each worker may hold an embedded Postgres of several hundred megabytes.
    maxWorkers: Math.min(4, availableParallelism()),
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
