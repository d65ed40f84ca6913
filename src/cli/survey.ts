import { resolve } from "node:path";
import { InvalidArgumentError, type Command } from "commander";
import { renderReport } from "../survey/render.ts";
import { examples, showPath } from "./terminal.ts";

export function define(command: Command): void {
  command
    .description("Estimate how much of a codebase .af files could replace")
    .argument("[dir]", "the folder to survey, with those below it", ".")
    .option("--top <n>", "list the n largest sites of each kind", wholeNumber)
    .option("--json", "print the full report as JSON")
    .addHelpText("after", examples("af survey src --top 5", "af survey --json > survey.json"))
    .action(async (dir: string, { top = 0, json }: { top?: number; json?: boolean }) => {
      // Loaded here, so that `af --help` does not wait for the parser.
      const { survey } = await import("../survey/survey.ts");
      const report = await survey(dir, showProgress).finally(() => showStatus(""));
      const showFile = (file: string) => showPath(resolve(dir, file));
      console.log(json ? JSON.stringify(report, null, 2) : renderReport(report, top, showFile));
    });
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number, such as 5.");
  return Number(text);
}

function showProgress(done: number, total: number): void {
  if (done > 0 && done % 100 === 0) showStatus(`read ${done} of ${total} files`);
}

/** Rewrites one line of a terminal, and writes nothing to a pipe or a log. */
function showStatus(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}
