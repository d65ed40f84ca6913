// Finds the code that answers a tool's calls.
import type { Db } from "agentflow/sql";
import { FatalError, ToolError, type ToolImplementation } from "agentflow/tool";
import type { Tool } from "../analysis/model.ts";
import { camelCase } from "../analysis/names.ts";
import type { Stub } from "../analysis/test-model.ts";
import { UserError } from "../project/errors.ts";
import type { Databases, Identity } from "./databases.ts";
import { withOwnFrames, type Exports } from "./import-fresh.ts";
import { folderOf, type Workspace } from "./workspace.ts";

export type Implementation = ToolImplementation<unknown>;

export interface ToolSources extends Identity {
  databases: Databases;
  /** Absolute paths. */
  toolsModule?: string | undefined;
  seed?: string | undefined;
  databaseUrl?: string | undefined;
  /** Answers a call of a tool that nothing implements. Without it, such a call ends the run. */
  askForResult?: ((tool: string, args: unknown, callId: string) => Promise<unknown>) | undefined;
}

/** The user's module goes first, and then the tool's own query. */
export async function implementationOf(
  tool: Tool,
  workspace: Workspace,
  sources: ToolSources,
): Promise<Implementation> {
  const { databases, toolsModule, seed, databaseUrl, caller = {} } = sources;
  const key = camelCase(tool.name);
  const db = databases.as(sources, { folder: folderOf(tool), seed, url: databaseUrl });

  const own = toolsModule === undefined ? {} : await toolsIn(await workspace.import(toolsModule), sources, db);
  const written = own[key] ?? own[tool.name];
  if (typeof written === "function") return written.bind(own);
  if (typeof (written as Exports | undefined)?.["run"] === "function") return written as Implementation;
  if (written) throw new UserError(`${toolsModule}: ${key} must be a function, or an object with a run function`);

  if (tool.link) {
    type SqlTools = new (options: object) => Record<string, Implementation>;
    const Class = await workspace.exported<SqlTools>(tool, workspace.fileOf(tool).sql.tools!.name);
    return new Class({ db, caller: () => caller })[key]!;
  }
  return unimplemented(tool.name, sources);
}

export function unimplemented(tool: string, { askForResult }: ToolSources): Implementation {
  return (args, { callId }) => {
    if (askForResult) return askForResult(tool, args, callId);
    throw new FatalError(`the model called ${tool}, which has neither a stub nor an implementation in a tools module`);
  };
}

/** What a module's default function made, so that the tools of one conversation share its state. */
const made = new WeakMap<ToolSources, unknown>();

/** A module exports its tools by name, as a default object, or from a default function of the database. */
async function toolsIn(exports: Exports, sources: ToolSources, db: Db): Promise<Exports> {
  const main = exports["default"];
  if (typeof main !== "function") return (main ?? exports) as Exports;
  try {
    if (!made.has(sources)) made.set(sources, main({ db }));
    return ((await made.get(sources)) ?? {}) as Exports;
  } catch (cause) {
    throw new UserError(`the default function of ${sources.toolsModule} failed: ${withOwnFrames(cause)}`, { cause });
  }
}

export function stubbed(stubs: readonly Stub[]): Implementation {
  let calls = 0;
  return () => {
    const stub = nthOrLast(stubs, calls++)!;
    if ("error" in stub) throw new ToolError(stub.error);
    return stub.result;
  };
}

export function nthOrLast<Item>(items: readonly Item[], index: number): Item | undefined {
  return items[index] ?? items.at(-1);
}
