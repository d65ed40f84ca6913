import type { Command } from "commander";
import { patternsOf, takePaths, type PathOptions } from "./paths.ts";
import { parsePort } from "./port.ts";
import { examples } from "./terminal.ts";
import { collect, modelHelp, takeWorkbenchOptions, toolSourcesOf, type WorkbenchOptions } from "./workbench-options.ts";

interface DevOptions extends PathOptions, WorkbenchOptions {
  model?: string[];
  port?: number;
}

export function define(command: Command): void {
  takePaths(command)
    .description("Preview prompts, chat with agents and try routes in a local page")
    .option("--model <model>", `${modelHelp}; repeat it to choose in the page (env: AF_MODEL)`, collect);
  takeWorkbenchOptions(command)
    .option("-p, --port <number>", "the port on 127.0.0.1 (default: 4747, or a free one if that is taken)", parsePort)
    .addHelpText("after", examples("af dev", "af dev src/... --model anthropic/claude-opus-5-5 --seed db/seed.sql"))
    .action(async (paths: string[], options: DevOptions) => {
      const { startServer } = await import("../dev/server.ts");
      const fallback = process.env["AF_MODEL"];
      const url = await startServer(options.port, {
        patterns: patternsOf(paths, options),
        models: options.model ?? (fallback ? [fallback] : []),
        baseUrl: options.baseUrl,
        sources: await toolSourcesOf(options),
      });
      // Tools run in this process, and a promise or a pool that one forgets must not end the chats.
      process.on("uncaughtException", (error) => console.error("af: nothing caught", error));
      console.log(`the workbench is at ${url}`);
    });
}
