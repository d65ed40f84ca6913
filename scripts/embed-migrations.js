// Copies the thread store's migrations into a module, since a bundled program has no SQL files beside it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const folder = join(import.meta.dirname, "../runtime/thread-pg");
const entries = readdirSync(join(folder, "migrations"))
  .sort()
  .map((name) => {
    const sql = readFileSync(join(folder, "migrations", name), "utf8").replace(/[\\`]|\$(?=\{)/g, "\\$&");
    return `  {\n    version: ${parseInt(name, 10)},\n    name: "${name}",\n    sql: \`${sql}\`,\n  },\n`;
  });

writeFileSync(
  join(folder, "migrations.ts"),
  `// Generated from migrations/*.sql, for programs that are bundled. In an ejected copy, add each new file here too.

export const migrations: readonly { version: number; name: string; sql: string }[] = [
${entries.join("")}];
`,
);
