// Two agents message each other, and a refund waits for approval while the process is killed and started again.
//   npx tsx examples/threads/main.ts
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

console.log("This example runs offline, on scripted models and embedded Postgres.");
const folder = mkdtempSync(join(tmpdir(), "threads-example-"));
const app = [...process.execArgv, join(import.meta.dirname, "app.ts"), join(folder, "data")];

for (const life of ["first", "second"]) {
  const { signal, status } = spawnSync(process.execPath, app, { stdio: "inherit" });
  console.log(`The ${life} process ended with ${signal ?? `code ${status}`}.`);
  process.exitCode = status ?? 1;
}
rmSync(folder, { recursive: true });
