import { Option, type Command } from "commander";
import { takePaths, type PathOptions } from "./paths.ts";
import { parsePort } from "./port.ts";
import { examples } from "./terminal.ts";
import { collect } from "./workbench-options.ts";

export interface McpOptions extends PathOptions {
  caller?: string[];
  role?: string;
  throwaway?: boolean;
  seed?: string;
  database?: string;
  approve?: string[];
  port?: number;
}

export function define(command: Command): void {
  takePaths(command)
    .description("Serve the SQL tools to an MCP client")
    .option("--caller <name=value>", "a field of the caller, for .auth and row-level security", collect)
    .option("--role <role>", "the Postgres role that SQL runs as")
    .addOption(
      new Option("--database <url>", "the Postgres to use").env("AF_DATABASE").conflicts(["throwaway", "seed"]),
    )
    .option("--throwaway", "use an embedded Postgres, whose changes are lost at exit")
    .option("--seed <file>", "SQL to run on the throwaway database, after the migrations")
    .option("--approve <tool>", "approve all calls of this .approve tool, which are otherwise denied", collect)
    .option("--port <port>", "serve HTTP on 127.0.0.1, in place of standard input and output", parsePort)
    .addHelpText(
      "after",
      examples(
        "af mcp src/notes --caller owner_id=u1 --throwaway --seed db/seed.sql",
        "af mcp --caller owner_id=u1 --database postgres://localhost/notes --port 3001",
      ),
    )
    .action(async (paths: string[], options: McpOptions) => (await import("./mcp-action.ts")).serve(paths, options));
}
