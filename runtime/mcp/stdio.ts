import type { McpOptions } from "./options.ts";
import { loadStdioSdk } from "./sdk.ts";
import { serverFactory } from "./server.ts";

/** `context` is the one caller: whoever may start the process acts as them. */
export type StdioOptions<Context> = McpOptions<Context> &
  (undefined extends Context ? { context?: Context } : { context: Context });

/** Serves tools on standard input and output, which nothing else may write to. */
export async function serveStdio<Context = undefined>(
  options: StdioOptions<Context>,
): Promise<{ close(): Promise<void> }> {
  const createServer = await serverFactory(options as McpOptions<unknown>, options.context);
  const sdk = await loadStdioSdk();
  return sdk.serveStdio(createServer, { onerror: (error) => console.error("MCP:", error.message) });
}
