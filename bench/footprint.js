// What an application pays to have an agent in it: the time to import it, and the size of its bundle.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { isQuick, median, report, target } from "./harness.js";
import { generate, node } from "./project.js";

const root = generate(`
.title Support
You work for <!shop>.<?vip bool> Be quick.</vip>

.tool lookup_order
.param order_id string(1..20) The order.
.param lines[].quantity int(1..9)
Loads an order.

.output triage
.field category enum(order, refund, other)
.field summary One sentence.

.agent support
.tools lookup_order
.returns triage
`);

const agent = 'export { SupportAgent } from "./main.js";';
const peer = 'export { generateText, jsonSchema, streamText } from "ai";';
const folders = { anthropic: "anthropic", openaiResponses: "openai", openaiChat: "openai", gemini: "gemini" };
const withAdapter = (name) => `${agent} export { ${name} } from "agentflow/${folders[name]}";`;

/** Each import is timed inside a new process, which leaves Node's own start out. */
function importTimes(modules) {
  const timer =
    "const start = performance.now(); await import(process.argv[2]); console.log(performance.now() - start);";
  writeFileSync(join(root, "timer.js"), timer);
  const entries = Object.entries(modules).map(([name, text], index) => {
    writeFileSync(join(root, `entry-${index}.js`), text);
    return { name, file: `./entry-${index}.js`, samples: [] };
  });
  for (let round = 0; round < (isQuick ? 5 : 15); round++) {
    for (const { file, samples } of entries) samples.push(Number(node(["timer.js", file], root)));
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)]));
}

const modules = {
  agentflow: agent,
  "agentflow and an adapter": withAdapter("anthropic"),
  ai: peer,
  "empty module": "",
};
const times = report("Cold import of a generated agent", importTimes(modules), "ms");
target("`ai` over ours", times.ai / times.agentflow, { atLeast: 5 });

function bundle(contents, leftOut = []) {
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: root },
    external: ["@anthropic-ai/sdk", "openai", "@google/genai", ...leftOut],
    bundle: true,
    minify: true,
    format: "esm",
    platform: "node",
    write: false,
  });
  return outputFiles[0].contents;
}

const bundles = [
  ["agentflow", bundle(agent)],
  ["floor: no agentflow/tool", bundle(agent, ["agentflow/tool", "../tool/index.js"])],
  ...Object.keys(folders).map((name) => [`with ${name}`, bundle(withAdapter(name))]),
  ["ai", bundle(peer)],
];
const kilobytes = (encode) => Object.fromEntries(bundles.map(([name, bytes]) => [name, encode(bytes).length / 1000]));
report("Gzipped bundle of a generated agent, without the SDK", kilobytes(gzipSync), "kB");
const sizes = report(
  "Minified bundle of a generated agent, without the SDK",
  kilobytes((bytes) => bytes),
  "kB",
);
target("ours, in kB", sizes.agentflow, { atMost: 30 });
