import { Option, type Command } from "commander";
import { takePaths, type PathOptions } from "./paths.ts";
import { examples } from "./terminal.ts";
import { collect, exitAfter, modelHelp, takeWorkbenchOptions, type WorkbenchOptions } from "./workbench-options.ts";

export interface RunOptions extends PathOptions, WorkbenchOptions {
  input?: string[];
  inputFile?: string;
  message?: string[];
  model?: string;
  caller?: string[];
  stub?: string[];
  approve?: string[];
  deny?: string[];
  database?: string;
  save?: string;
  json?: boolean;
}

export function define(command: Command): void {
  takePaths(command.argument("<name>", "a prompt or an agent"))
    .description("Render a prompt, or chat with an agent")
    .option("-i, --input <name=value>", "a value for the prompts", collect)
    .option("--input-file <file>", "those values as a JSON object; - is standard input")
    .option("-m, --message <text>", "send this and exit; several are sent in turn", collect)
    .addOption(new Option("--model <model>", modelHelp).env("AF_MODEL"));
  takeWorkbenchOptions(command)
    .addOption(new Option("--database <url>", "a real Postgres, in place of the embedded one").conflicts("seed"))
    .option("--caller <name=value>", "a field of the caller, for .auth and row-level security", collect)
    .option("--stub <tool=result>", "answer a tool's calls with this", collect)
    .option("--approve <tool>", "approve its calls without asking", collect)
    .option("--deny <tool>", "deny its calls without asking", collect)
    .option("--save <test name>", "add the conversation to the agent's file as a .test, with its recording")
    .option("--json", "print the result as JSON, and ask nothing")
    .addHelpText(
      "after",
      examples(
        'af run "User Greeting" -i user_name=Ada',
        "af run support -i shop=Acme --model anthropic/claude-opus-5-5 --tools src/tools.ts",
        'af run notes -m "What did I write?" --caller owner_id=u1 --role app_user --seed db/seed.sql --json',
      ),
    )
    .action(async (name: string, paths: string[], options: RunOptions) => {
      const { run } = await import("./run-action.ts");
      await exitAfter(run(name, paths, options));
    });
}
