import { InvalidArgumentError, Option, type Command } from "commander";
import { takePaths, type PathOptions } from "./paths.ts";
import { examples } from "./terminal.ts";
import { collect, exitAfter, modelHelp, takeWorkbenchOptions, type WorkbenchOptions } from "./workbench-options.ts";

export interface TestOptions extends PathOptions, WorkbenchOptions {
  name?: string;
  record?: boolean;
  live?: boolean;
  repeat?: number;
  model?: string[];
  junit?: string;
}

export function define(command: Command): void {
  takePaths(command)
    .description("Run the .test sections, offline from their recordings")
    .option("-t, --name <text>", "only the tests with this in their name")
    .option("--record", "call the model, and save what it says")
    .addOption(new Option("--live", "call each model, save nothing, and compare them").conflicts("record"))
    .option("--repeat <n>", "with --live, how often to run each test", parseCount)
    .option("--model <model>", `${modelHelp}; --live takes several`, collect)
    .option("--junit <file>", "also write the results as JUnit XML");
  takeWorkbenchOptions(command)
    .addHelpText(
      "after",
      examples(
        "af test",
        "af test --record --model anthropic/claude-opus-5-5 -t refund",
        "af test --live --repeat 10 --model anthropic/claude-opus-5-5 --model ./local-model.ts",
      ),
    )
    .action(async (paths: string[], options: TestOptions) => {
      const { test } = await import("./test-action.ts");
      await exitAfter(test(paths, options));
    });
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError("Give a whole number of at least 1.");
  return Number(text);
}
