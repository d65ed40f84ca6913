import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Model } from "agentflow/agent";
import { hasErrors } from "../diagnostics/diagnostic.ts";
import { UserError } from "../project/errors.ts";
import { writeAtomically } from "../project/files.ts";
import { pickModel } from "../workbench/models.ts";
import { hasPassed, runTests, type Mode, type TestResult } from "../workbench/test-modes.ts";
import {
  findingsIn,
  indented,
  junitXml,
  liveFigures,
  modelTable,
  printable,
  titleOf,
} from "../workbench/test-report.ts";
import { openWorkspace, type Workspace } from "../workbench/workspace.ts";
import { nothingFound, patternsOf } from "./paths.ts";
import { paint, printDiagnostics, showPath } from "./terminal.ts";
import type { TestOptions } from "./test.ts";
import { toolSourcesOf } from "./workbench-options.ts";

export async function test(paths: string[], options: TestOptions): Promise<void> {
  checkOptions(options);
  const patterns = patternsOf(paths, options);
  const workspace = await openWorkspace(patterns);
  if (hasErrors(workspace.diagnostics)) return printDiagnostics(workspace.diagnostics);
  if (workspace.files.length === 0) throw await nothingFound(patterns);

  const wanted = options.name?.toLowerCase() ?? "";
  const tests = workspace.files.flatMap((file) => file.tests).filter(({ name }) => name.toLowerCase().includes(wanted));
  if (tests.length === 0)
    throw new UserError(`no .test sections${wanted && ` named like "${options.name}"`} found in ${patterns.join(" ")}`);

  const mode = await modeOf(options, workspace);
  const sources = await toolSourcesOf(options);
  const results: TestResult[] = [];
  try {
    for await (const result of runTests(tests, workspace, mode, sources)) {
      const { source } = result.test.section;
      if (source !== results.at(-1)?.test.section.source) console.log(showPath(source.path));
      results.push(result);
      console.log(indented(describe(result)));
    }
  } finally {
    await sources.databases.close();
  }
  summarise(results, mode);
  if (options.junit) {
    mkdirSync(dirname(options.junit), { recursive: true });
    writeAtomically(options.junit, junitXml(results, showPath));
  }
}

function checkOptions({ record, live, repeat, model = [], baseUrl }: TestOptions): void {
  if (repeat && !live) throw new UserError("--repeat goes with --live");
  if (record && model.length !== 1) throw new UserError("--record needs one --model");
  if (live && model.length === 0) throw new UserError("--live needs at least one --model");
  if (!record && !live && (model.length > 0 || baseUrl))
    throw new UserError("a replay calls no model; add --record or --live");
}

async function modeOf(
  { record, live, repeat = 1, model = [], baseUrl }: TestOptions,
  workspace: Workspace,
): Promise<Mode> {
  const models = new Map<string, Model>();
  for (const choice of model) models.set(choice, await pickModel(workspace, choice, baseUrl));
  if (record) return { kind: "record", model: models.get(model[0]!)! };
  return live ? { kind: "live", models, repeat } : { kind: "replay" };
}

function describe(result: TestResult): string {
  const verdict = result.runs.every(hasPassed)
    ? paint(process.stdout, "green", "ok  ")
    : paint(process.stdout, "red", "FAIL");
  const figures = result.model === undefined ? "" : `: ${liveFigures(result)}`;
  const findings = findingsIn(result, showPath).map((finding) => indented(indented(finding)));
  return `${verdict} ${printable([titleOf(result) + figures, ...findings].join("\n"))}`;
}

function summarise(results: TestResult[], mode: Mode): void {
  const failed = results.filter(({ runs }) => !runs.every(hasPassed));
  if (results.some(({ model }) => model !== undefined)) console.log(`\n${modelTable(results)}`);
  console.log(`\n${results.length - failed.length} passed, ${failed.length} failed`);
  if (mode.kind === "replay" && failed.some(({ runs }) => runs[0]!.needsRecording))
    console.log("To record what the model says now: af test --record --model <model>");
  if (failed.length > 0) process.exitCode = 1;
}
