// `af gen` as a whole process, with no output on disk, beside `baml-cli generate` and Node's own start.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isQuick, median, report, target } from "./harness.js";
import { af, createProject, link, node, repository } from "./project.js";

const afSource = (n) => `.title Review ${n}

Review this <!kind> for <!team>:
<!text>

.output review_${n}
.field summary One sentence.
.field score int From 1 to 5.
.field confidence float
.field urgent bool
.field topics []string
.field owner? Who should act.
`;

const bamlSource = (n) => `class Review${n}Output {
  summary string @description("One sentence.")
  score int @description("From 1 to 5.")
  confidence float
  urgent bool
  topics string[]
  owner string? @description("Who should act.")
}

function Review${n}(kind: string, team: string, text: string) -> Review${n}Output {
  client "openai/gpt-5.5"
  prompt #"
    Review this {{ kind }} for {{ team }}:
    {{ text }}
  "#
}
`;

const baml = join(import.meta.dirname, "node_modules/@boundaryml/baml");
const bamlVersion = node(["-p", "require('./package.json').version"], baml).trim();
const generator = `generator client {\n  output_type "typescript"\n  output_dir "../"\n  version "${bamlVersion}"\n}\n`;

/** Each function goes in a file of its own, or all in one. */
function filesOf(count, perFile, name, source) {
  const fileOf = (file) => [
    name(file),
    Array.from({ length: perFile }, (_, n) => source(file * perFile + n)).join("\n"),
  ];
  return Object.fromEntries(Array.from({ length: count / perFile }, (_, file) => fileOf(file)));
}

function afRun(files, { prettier = false } = {}) {
  const root = createProject(files);
  if (prettier) link(root, "prettier", join(repository, "node_modules/prettier"));
  return { ...outputsIn(root, files), run: () => node([af, "gen"], root) };
}

function outputsIn(root, files) {
  const outputs = () => readdirSync(root).filter((name) => name.endsWith("_af.ts"));
  return {
    clean: () => outputs().forEach((name) => rmSync(join(root, name))),
    didWork: () => outputs().length === Object.keys(files).length,
    bytesOfOne: () => statSync(join(root, outputs()[0])).size,
  };
}

function bamlRun(files) {
  const root = createProject({ ...files, "baml_src/generator.baml": generator });
  return {
    clean: () => rmSync(join(root, "baml_client"), { recursive: true, force: true }),
    run: () => node([join(baml, "cli.js"), "generate"], root),
    didWork: () => existsSync(join(root, "baml_client/types.ts")),
  };
}

/** Compiles nothing: it reads each source, and writes as many bytes as `af gen` does, atomically. */
function floorRun(files, outputBytes) {
  const script = `const fs = require("node:fs");
    const output = "x".repeat(${outputBytes});
    for (const name of fs.readdirSync(".").filter((name) => name.endsWith(".af"))) {
      const path = name.replace(".af", "_af.ts");
      fs.readFileSync(name, "utf8");
      fs.writeFileSync(path + ".tmp", output, "utf8");
      fs.renameSync(path + ".tmp", path);
    }
    console.log("done");`;
  const root = createProject({ ...files, "floor.cjs": script });
  return { ...outputsIn(root, files), run: () => node(["floor.cjs"], root) };
}

/** Only `run` is timed, which `compare` cannot do. */
function timeProcesses(contenders, rounds) {
  const samples = new Map(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, { clean, run, didWork }] of Object.entries(contenders)) {
      clean?.();
      const start = performance.now();
      run();
      samples.get(name).push(performance.now() - start);
      if (didWork?.() === false) throw new Error(`${name} did not generate its output`);
    }
  }
  return Object.fromEntries(Array.from(samples, ([name, times]) => [name, median(times)]));
}

for (const [count, perFile, rounds] of [
  [1, 1, 21],
  [1000, 1, 5],
  [1000, 50, 5],
]) {
  const sources = filesOf(count, perFile, (n) => `p${n}.af`, afSource);
  const agentflow = afRun(sources);
  agentflow.run();
  const contenders = {
    agentflow,
    baml: bamlRun(filesOf(count, perFile, (n) => `baml_src/p${n}.baml`, bamlSource)),
    "reading and writing alone": floorRun(sources, agentflow.bytesOfOne()),
    "node -e 0": { run: () => node(["-e", "0"]) },
  };
  const times = timeProcesses(contenders, rounds);
  const formatted = afRun(sources, { prettier: true });
  const withPrettier = isQuick
    ? {}
    : timeProcesses({ "with Prettier": formatted, "with Prettier, unchanged": { run: formatted.run } }, 1);
  report(`generate ${count} prompts with outputs, ${perFile} to a file`, { ...times, ...withPrettier }, "ms");
  if (count === 1) target("af gen over Node's start", times.agentflow / times["node -e 0"], { atMost: 1.5 });
  else target("baml over af gen", times.baml / times.agentflow, { atLeast: 2 });
}
