// Test results as text and as JUnit XML.
import type { Location } from "../syntax/source.ts";
import type { TestRun } from "./run-test.ts";
import { hasPassed, type TestResult } from "./test-modes.ts";

type ShowPath = (path: string) => string;

/** Each distinct failure and note of a result, with its place. */
export function findingsIn({ runs }: TestResult, showPath: ShowPath): string[] {
  const placeOf = ({ source, start }: Location) => `${showPath(source.path)}:${source.position(start).line + 1}`;
  const findings = runs.flatMap(({ failures, notes }) => [
    ...failures.map(
      ({ location, message, detail }) => `${placeOf(location)}: ${message}${detail ? `\n${indented(detail)}` : ""}`,
    ),
    ...notes.map((note) => `note: ${note}`),
  ]);
  return [...new Set(findings)];
}

export function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}

export function titleOf({ test, model }: TestResult): string {
  return model === undefined ? test.name : `${test.name} [${model}]`;
}

function figuresOf(runs: TestRun[]) {
  const passed = runs.filter(hasPassed).length;
  const times = runs.map(({ modelMs }) => modelMs).sort((a, b) => a - b);
  const median = (times[(times.length - 1) >> 1]! + times[times.length >> 1]!) / 2;
  return {
    passed: `${passed}/${runs.length} (${Math.floor((100 * passed) / runs.length)}%)`,
    tokens: String(Math.round(runs.reduce((sum, { tokens }) => sum + tokens, 0) / runs.length)),
    median: `${Math.round(median)} ms`,
    slowest: `${Math.round(times.at(-1)!)} ms`,
  };
}

export function liveFigures({ runs }: TestResult): string {
  const { passed, tokens, median } = figuresOf(runs);
  return `${passed} passed, ${tokens} tokens, ${median}`;
}

/** A row for each model, over all of its runs. */
export function modelTable(results: TestResult[]): string {
  const models = new Set(results.flatMap(({ model }) => model ?? []));
  const runsOf = (model: string) => results.flatMap((result) => (result.model === model ? result.runs : []));
  const rows = [
    ["model", "passed", "tokens/run", "median", "slowest"],
    ...[...models].map((model) => [model, ...Object.values(figuresOf(runsOf(model)))]),
  ];
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]!.length));
  const pad = (cell: string, column: number) =>
    column === 0 ? cell.padEnd(widthOf(0)) : cell.padStart(widthOf(column));
  return rows.map((row) => row.map(pad).join("  ")).join("\n");
}

export function junitXml(results: TestResult[], showPath: ShowPath): string {
  const fileOf = ({ test }: TestResult) => showPath(test.section.source.path);
  const counts = (some: TestResult[]) =>
    `tests="${some.length}" failures="${some.filter(({ runs }) => !runs.every(hasPassed)).length}"`;

  function testCase(result: TestResult): string {
    const seconds = (result.runs.reduce((sum, { modelMs }) => sum + modelMs, 0) / 1000).toFixed(3);
    const tag = `testcase name="${xml(titleOf(result))}" classname="${xml(fileOf(result))}" time="${seconds}"`;
    const [failure] = result.runs.flatMap(({ failures }) => failures);
    if (!failure) return `    <${tag}/>`;
    const body = xml(findingsIn(result, showPath).join("\n"));
    return `    <${tag}>\n      <failure message="${xml(failure.message)}">${body}</failure>\n    </testcase>`;
  }

  const suites = [...new Set(results.map(fileOf))].flatMap((file) => {
    const own = results.filter((result) => fileOf(result) === file);
    return [`  <testsuite name="${xml(file)}" ${counts(own)}>`, ...own.map(testCase), "  </testsuite>"];
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="af test" ${counts(results)}>`,
    ...suites,
    "</testsuites>\n",
  ].join("\n");
}

/** XML has no way to write most control characters. */
function xml(text: string): string {
  return printable(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Text from a model or a database must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replaceAll("\r", "").replace(/(?![\n\t])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD");
}
