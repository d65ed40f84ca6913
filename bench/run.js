// `npm run bench -- [--quick] [names]`: installs the peers, builds, runs the benchmarks and lists every target.
import { execSync, fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism, cpus } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { globSync } from "tinyglobby";

const benchmarks = "loop stream adapters footprint decode render gen sql types routes threads lsp survey growth".split(
  " ",
);
const needPostgres = ["routes", "threads"];

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const unknown = positionals.find((name) => !benchmarks.includes(name));
if (unknown) {
  console.error(`There is no benchmark named "${unknown}". There are: ${benchmarks.join(", ")}.`);
  process.exit(2);
}

/** The folder that holds `initdb`, where Debian and Homebrew put it. */
function findPostgres() {
  const [initdb] = globSync(["/usr/lib/postgresql/*/bin/initdb", "/opt/homebrew/Cellar/postgresql*/*/bin/initdb"], {
    cwd: "/",
    absolute: true,
  });
  return initdb && dirname(initdb);
}

const env = { ...process.env, POSTGRES_BIN: process.env.POSTGRES_BIN ?? findPostgres() };

/** Runs a benchmark in a process of its own, so that none inherits another's optimised code or garbage. */
async function rowsOf(name) {
  if (needPostgres.includes(name) && !env.POSTGRES_BIN) {
    return [{ work: name, label: "set POSTGRES_BIN to the folder that holds initdb", result: "not run" }];
  }
  const start = performance.now();
  const rows = [];
  const child = fork(join(import.meta.dirname, `${name}.js`), values.quick ? ["--quick"] : [], { env });
  child.on("message", (row) => rows.push({ ...row, result: row.isMet ? "met" : "MISSED" }));
  const [code] = await once(child, "close");
  console.log(`\n${name} took ${Math.round((performance.now() - start) / 1000)} s`);
  if (code === 0) return rows;
  process.exitCode = 1;
  return [...rows, { work: name, label: "it stopped with an error, shown above", result: "failed" }];
}

function printTable(rows) {
  const heading = ["Work", "Measure", "Target", "Value", "Result"];
  const body = rows.map(({ work, label, bound = "", value = "", result }) => [work, label, bound, value, result]);
  const widths = heading.map((_, column) => Math.max(...[heading, ...body].map((cells) => cells[column].length)));
  for (const cells of [heading, widths.map((width) => "-".repeat(width)), ...body]) {
    console.log(`| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`);
  }
}

execSync("npm install --ignore-scripts --no-audit --no-fund --loglevel error", { cwd: import.meta.dirname });
execSync("npm run build", { cwd: dirname(import.meta.dirname) });

const rows = [];
for (const name of positionals.length > 0 ? positionals : benchmarks) rows.push(...(await rowsOf(name)));

console.log(`\nNode ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}\n`);
printTable(rows);
console.log(`\n${rows.filter(({ isMet }) => isMet).length} of ${rows.length} met.`);
