export type { Approve, McpOptions } from "./options.ts";
export { McpHandler, type McpHandlerOptions } from "./http.ts";
export { mcpTools, type McpClient, type McpToolsOptions, type RemoteTool } from "./remote-tools.ts";
export { serveStdio, type StdioOptions } from "./stdio.ts";
