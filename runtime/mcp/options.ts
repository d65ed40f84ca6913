import type { PendingCall } from "../agent/index.ts";
import type { Awaitable } from "../http/index.ts";
import type { AnyTool, Decision } from "../tool/index.ts";

/** Decides a call that needs approval. It runs on the server, so nothing that a client sends can stand in for it. */
export type Approve<Context> = (
  call: PendingCall,
  info: { context: Context; signal: AbortSignal },
) => Awaitable<boolean | Decision>;

export interface McpOptions<Context> {
  /** The server's name and version, as clients show them. */
  name: string;
  version?: string | undefined;
  /** Tells a client's model what the server is for. */
  instructions?: string | undefined;
  /** A function gives each caller tools of their own. */
  tools: readonly AnyTool<NoInfer<Context>>[] | ((context: Context) => Awaitable<readonly AnyTool<NoInfer<Context>>[]>);
  /** Without it, every call that needs approval is denied. */
  approve?: Approve<Context> | undefined;
  /** Sees what a client hears of only as `internal error`. By default, it goes to standard error. */
  onToolError?: ((error: unknown, info: { tool: string; context: Context }) => void) | undefined;
}
