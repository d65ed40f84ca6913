// Another server's tools as an agent's own.
import { sendableName } from "../model/index.ts";
import { content, tool, ToolError, type ContentPart, type JsonSchema, type Tool } from "../tool/index.ts";
import { requireDistinct } from "./distinct.ts";

/** A tool as its server lists it. */
export interface RemoteTool {
  name: string;
  description?: string | undefined;
  inputSchema: object;
  annotations?: { readOnlyHint?: boolean | undefined; destructiveHint?: boolean | undefined } | undefined;
}

type Block =
  | { type: "text"; text: string }
  | { type: "image" | "audio"; data: string; mimeType: string }
  | { type: "resource_link"; uri: string; name: string }
  | {
      type: "resource";
      resource: { uri: string; mimeType?: string | undefined } & ({ text: string } | { blob: string });
    };

interface RemoteResult {
  content: Block[];
  structuredContent?: unknown;
  isError?: boolean | undefined;
}

/** What is used of the official SDK's `Client`. */
export interface McpClient {
  listTools(): Promise<{ tools: RemoteTool[] }>;
  callTool(
    params: { name: string; arguments: Record<string, unknown> },
    options: { signal: AbortSignal; timeout: number },
  ): Promise<RemoteResult>;
}

export interface McpToolsOptions {
  /** The tools to take, by the server's names. By default, all. */
  only?: readonly string[] | undefined;
  /** Put before each name, to keep two servers' tools apart. */
  prefix?: string | undefined;
  /** Which of the tools wait for a person before each call. */
  needsApproval?: boolean | ((tool: RemoteTool) => boolean) | undefined;
  /** How long a call may take. Default 60 seconds. */
  timeoutMs?: number | undefined;
}

/** The loop keeps the time, so the SDK's own limit is set as far off as a timer goes. */
const longestTimerMs = 2 ** 31 - 1;

/** The tools of a connected client, for an agent's `tools` or `extraTools`. */
export async function mcpTools(
  client: McpClient,
  options: McpToolsOptions = {},
): Promise<Tool<Record<string, unknown>>[]> {
  const { only, prefix = "", needsApproval, timeoutMs = 60_000 } = options;
  const listed = (await client.listTools()).tools;
  const tools = (only?.map((name) => find(listed, name)) ?? listed).map((remote) =>
    tool({
      // MCP allows dots and longer names than providers do.
      name: sendableName(prefix + remote.name),
      description: remote.description ?? "",
      schema: remote.inputSchema as JsonSchema,
      needsApproval: typeof needsApproval === "function" ? needsApproval(remote) : needsApproval,
      timeoutMs,
      run: async (args, { signal }) =>
        valueOf(await client.callTool({ name: remote.name, arguments: args }, { signal, timeout: longestTimerMs })),
    }),
  );
  requireDistinct(tools);
  return tools;
}

function find(listed: RemoteTool[], name: string): RemoteTool {
  const found = listed.find((remote) => remote.name === name);
  if (found) return found;
  throw new TypeError(
    `the MCP server has no tool "${name}" (it has: ${listed.map((remote) => remote.name).join(", ")})`,
  );
}

function valueOf({ content: blocks, structuredContent, isError }: RemoteResult): unknown {
  const parts = blocks.map(partOf);
  const texts = parts.flatMap((part) => (part.type === "text" ? part.text : []));
  if (isError) throw new ToolError(texts.join("\n"));
  if (parts.length === 0) return structuredContent;
  return texts.length === parts.length ? texts.join("\n") : content(...parts);
}

function partOf(block: Block): ContentPart {
  switch (block.type) {
    case "text":
      return { type: "text", text: block.text };
    case "resource_link":
      return { type: "text", text: `${block.name}: ${block.uri}` };
    case "resource": {
      const { resource } = block;
      return "text" in resource ? { type: "text", text: resource.text } : mediaOf(resource.blob, resource.mimeType);
    }
    default:
      return mediaOf(block.data, block.mimeType);
  }
}

function mediaOf(data: string, mediaType = "application/octet-stream"): ContentPart {
  const source = { type: "base64", mediaType, data } as const;
  if (/^image\/(?:png|jpeg|gif|webp)$/.test(mediaType)) return { type: "image", source };
  if (/^(?:application\/pdf$|text\/)/.test(mediaType)) return { type: "document", source };
  return { type: "text", text: `[An attachment (${mediaType}) is left out, because you cannot read it.]` };
}
