import { createHash, randomUUID, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { HttpRequest } from "agentflow/http";
import { McpHandler, serveStdio, type McpOptions as ServerOptions } from "agentflow/mcp";
import { implement, type ToolDefinition } from "agentflow/tool";
import type { JsonObject } from "../analysis/fit.ts";
import type { Tool } from "../analysis/model.ts";
import { hasErrors } from "../diagnostics/diagnostic.ts";
import { quote } from "../diagnostics/words.ts";
import { UserError } from "../project/errors.ts";
import { version } from "../project/package.ts";
import { assigned } from "../workbench/inputs.ts";
import { implementationOf, type ToolSources } from "../workbench/toolbox.ts";
import { folderOf, openWorkspace, type Workspace } from "../workbench/workspace.ts";
import type { McpOptions } from "./mcp.ts";
import { nothingFound, patternsOf } from "./paths.ts";
import { count, printDiagnostics } from "./terminal.ts";
import { exitAfter, toolSourcesOf } from "./workbench-options.ts";

export async function serve(paths: string[], options: McpOptions): Promise<void> {
  await import("@modelcontextprotocol/server").catch(() => {
    throw new UserError("af mcp needs the MCP SDK. Install it with: npm install -D @modelcontextprotocol/server");
  });
  const patterns = patternsOf(paths, options);
  const workspace = await openWorkspace(patterns);
  if (workspace.files.length === 0) throw await nothingFound(patterns);
  if (hasErrors(workspace.diagnostics)) {
    await printDiagnostics(workspace.diagnostics);
    throw new UserError("nothing is served until the errors are fixed");
  }
  const declared = sqlToolsOf(workspace);
  const approved = new Set(options.approve?.map((name) => workspace.find(name, ["tool"]).name));
  const sources = {
    ...(await toolSourcesOf(options)),
    caller: callerFor(declared, options),
    databaseUrl: options.database,
  };
  // Clients hide standard error, so nobody would read a warning that their writes are not kept.
  if (!options.database && !options.throwaway)
    throw new UserError("pass --database URL, or --throwaway for an embedded one whose changes are lost at exit");
  await requireDatabase(declared[0]!, sources);
  const tools = await Promise.all(
    declared.map(async (tool) => {
      const definition = await workspace.exported<ToolDefinition<unknown>>(tool, tool.exports.definition);
      return implement(definition, await implementationOf(tool, workspace, sources));
    }),
  );
  const server: ServerOptions<unknown> = {
    name: "af",
    version,
    tools,
    approve: ({ name }) =>
      approved.has(name) || { approved: false, reason: "it needs approval, which this server does not give" },
  };

  const database = options.database ? "the given database" : "embedded Postgres, whose changes are lost at exit";
  console.error(`serving ${count(tools.length, "tool")} on ${database}`);
  if (options.port !== undefined) return listen(server, options.port);
  await serveStdio(server);
  await exitAfter(once(process.stdin, "end").then(() => sources.databases.close()));
}

function sqlToolsOf(workspace: Workspace): Tool[] {
  const tools = workspace.files.flatMap(({ declarations }) => declarations).filter((found) => found.kind === "tool");
  const written = tools.filter((tool) => tool.link);
  if (written.length === 0) throw new UserError("there is no tool with .sql or .sqlc to serve");
  const elsewhere = written.find((tool) => written.some((other) => other !== tool && other.name === tool.name));
  if (elsewhere) throw new UserError(`two folders have a tool named ${quote(elsewhere.name)}; serve one at a time`);
  return written;
}

/** A missing field would make every call `unauthorized`, which a client shows far from its cause. */
function callerFor(tools: Tool[], options: McpOptions): JsonObject {
  const fields = tools.flatMap((tool) => tool.link!.auth);
  const caller = assigned(options.caller ?? [], { kind: "object", fields }, (name) => [name]);
  const missing = fields.find(({ name }) => caller[name] == null);
  if (missing)
    throw new UserError(`.auth reads ${quote(missing.name)} from the caller; pass --caller ${missing.name}=VALUE`);
  return caller;
}

/** Found at the first call, a bad URL, seed or role would be only an `internal error` to the client. */
async function requireDatabase(tool: Tool, sources: ToolSources): Promise<void> {
  const { databases, seed, databaseUrl: url } = sources;
  try {
    await databases.as(sources, { folder: folderOf(tool), seed, url }).runSql("SELECT 1", []);
  } catch (error) {
    await databases.close();
    throw new UserError((error as Error).message);
  }
}

/** Any program on the machine can reach the port, so it takes a token. */
async function listen(options: ServerOptions<unknown>, port: number): Promise<void> {
  const given = process.env["AF_MCP_TOKEN"];
  const token = given || randomUUID();
  const digest = (text: string) => createHash("sha256").update(text).digest();
  function auth({ headers }: HttpRequest): object | null {
    const offered = /^Bearer +(.+)/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
    return timingSafeEqual(digest(offered), digest(token)) ? {} : null;
  }
  const server = createServer(new McpHandler({ ...options, auth }).listener).listen(port, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  console.error(`${url}, with the header Authorization: Bearer ${given ? "$AF_MCP_TOKEN" : token}`);
}
