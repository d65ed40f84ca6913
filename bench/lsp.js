// From an edit to its diagnostics through a real `af lsp`, and from a save to its module through `af gen --watch`.
import { deepStrictEqual } from "node:assert";
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { startEditor } from "../test/lsp/client.js";
import { isQuick, median, report, target } from "./harness.js";
import { af, createProject } from "./project.js";

const edits = isQuick ? 100 : 200;
const keystrokeGapMs = 25;

const routeOf = (n) => `
.route GET /notes/${n} ListNotes${n}
.sql :many
SELECT id, body FROM notes WHERE id > ${n}
`;

/** Each file names a tool of the first file in its folder. */
const sourceOf = (n, first, hasSql) => `.title Support ${n}
You work for <!shop>. <?vip bool>Be quick.</vip>
<*orders []Order${n} as order><!order.id>: <!order.total></orders>

.type order${n}
.field id
.field total float

.tool lookup_${n}
.param order_id string(1..20) The order.
.param lines[].quantity int(1..9)
Loads an order.

.output triage_${n}
.field category enum(order, refund, other)

.agent support_${n}
.tools lookup_${first}
.returns triage_${n}
${hasSql ? routeOf(n) : ""}`;

/** Gives the project, and its last file as the one to edit. */
function projectOf({ files, perFolder, hasSql }) {
  const sources = Array.from({ length: files }, (_, n) => {
    const first = n - (n % perFolder);
    return [`from${first}/file${n}.af`, sourceOf(n, first, hasSql)];
  });
  const sql = {
    "agentflow.json": JSON.stringify({ sql: { schema: "schema.sql" } }),
    "schema.sql": "CREATE TABLE notes (id int, body text);",
  };
  const [name, text] = sources.at(-1);
  return { root: createProject({ ...(hasSql && sql), ...Object.fromEntries(sources) }), name, text };
}

async function timeSaves({ root, name, text }) {
  const watcher = spawn(process.execPath, [af, "gen", "--watch"], { cwd: root, stdio: ["ignore", "pipe", "inherit"] });
  const times = [];
  let start;
  for await (const [line] of on(createInterface(watcher.stdout), "line")) {
    if (!line.includes("watching")) continue;
    if (start) {
      times.push(performance.now() - start);
      deepStrictEqual(line.split(",")[0], "1 file written");
    }
    if (times.length === edits / 10) break;
    await setTimeout(200);
    start = performance.now();
    writeFileSync(join(root, name), text.replace("Be quick", `Be quick ${times.length}`));
  }
  watcher.kill();
  await once(watcher, "exit");
  return times;
}

async function timeEdits({ root, name, text }) {
  const editor = await startEditor(root);
  const opening = performance.now();
  await editor.type(name, text).diagnostics(name);
  const open = performance.now() - opening;
  const times = [];
  for (let edit = 0; edit < edits; edit++) {
    const isBroken = edit % 2 === 0;
    await setTimeout(keystrokeGapMs);
    const start = performance.now();
    const diagnostics = await editor.type(name, text.replace("bool", isBroken ? "boool" : "bool")).diagnostics(name);
    times.push(performance.now() - start);
    deepStrictEqual(
      diagnostics.map(({ code }) => code),
      isBroken ? ["AF008"] : [],
    );
  }
  await editor.quit();
  return { open, times };
}

const projects = {
  "1 file": { files: 1, perFolder: 1 },
  "1,000 files in 50 folders": { files: 1000, perFolder: 20 },
  "1,000 files in one folder": { files: 1000, perFolder: 1000 },
  "1,000 files in one folder, each with a route": { files: 1000, perFolder: 1000, hasSql: true },
};

for (const [title, layout] of Object.entries(projects)) {
  const project = projectOf(layout);
  const saves = await timeSaves(project);
  const { open, times } = await timeEdits(project);
  const p95 = times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.95)];
  report(
    `Language server, ${title}`,
    {
      "edit to diagnostics, median": median(times),
      "edit to diagnostics, p95": p95,
      "open to diagnostics": open,
      "save to module, median": median(saves),
    },
    "ms",
  );
  target("p95 from edit to diagnostics, in ms", p95, { atMost: 20 });
}
