// Our tools as the official SDK's server, whatever the transport.
import type { CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { partsOf } from "../agent/index.ts";
import type { AnyTool, ContentPart, StandardJsonSchema } from "../tool/index.ts";
import { runCall } from "./call.ts";
import { requireDistinct } from "./distinct.ts";
import type { McpOptions } from "./options.ts";
import { loadSdk } from "./sdk.ts";

/** Gives the function that makes a server for one caller. */
export async function serverFactory(options: McpOptions<unknown>, context: unknown): Promise<() => McpServer> {
  const { name, version = "0.0.0", instructions } = options;
  const sdk = await loadSdk();
  const tools = typeof options.tools === "function" ? await options.tools(context) : options.tools;
  requireDistinct(tools);
  return () => {
    const capabilities = { tools: { listChanged: false } };
    const server = new sdk.McpServer({ name, version }, { capabilities, ...(instructions && { instructions }) });
    for (const tool of tools) {
      const config = { description: tool.description, inputSchema: listedSchemaOf(tool) };
      server.registerTool(tool.name, config, async (args, { mcpReq }) => {
        const { content, isError = false } = await runCall({ tool, args, context, signal: mcpReq.signal }, options);
        return { content: partsOf(content).map(blockOf), isError };
      });
    }
    return server;
  };
}

/** It lets every value through, for the tool's own decoder to judge. */
function listedSchemaOf({ schema }: AnyTool): StandardJsonSchema<unknown> {
  const jsonSchema = { input: () => schema, output: () => schema };
  return { "~standard": { version: 1, vendor: "agentflow", validate: (value) => ({ value }), jsonSchema } };
}

function blockOf(part: ContentPart, index: number): CallToolResult["content"][number] {
  if (part.type === "text") return { type: "text", text: part.text };
  const { source } = part;
  const name = (part.type === "document" && part.title) || `${part.type}-${index + 1}`;
  if (source.type === "url") return { type: "resource_link", uri: source.url, name, mimeType: source.mediaType };
  const { data, mediaType: mimeType } = source;
  if (part.type === "image") return { type: "image", data, mimeType };
  return { type: "resource", resource: { uri: `attachment:${encodeURIComponent(name)}`, blob: data, mimeType } };
}
