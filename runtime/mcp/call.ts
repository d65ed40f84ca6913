// A client's call runs through the agent loop, so decoding, approvals, time limits and the hiding of errors are its.
import { Agent, AgentError, type Model, type PendingCall, type ToolOutcome } from "../agent/index.ts";
import type { AnyTool, Decision } from "../tool/index.ts";
import type { McpOptions } from "./options.ts";

export interface Call {
  tool: AnyTool;
  args: unknown;
  context: unknown;
  signal: AbortSignal;
}

/** Never rejects, since the SDK would send the exception's message to the client. */
export async function runCall(call: Call, options: McpOptions<unknown>): Promise<ToolOutcome> {
  const { tool, context, signal } = call;
  function report(error: unknown): void {
    try {
      (options.onToolError ?? log)(error, { tool: tool.name, context });
    } catch (failure) {
      console.error("onToolError failed:", failure, error);
    }
  }

  try {
    const agent = new Agent<unknown>({
      name: options.name,
      model: modelThatMakes(call),
      tools: [tool],
      // A failure of the run itself is reported below.
      onError: (error, _run, failed) => void (failed && report(error)),
    });
    let result = await agent.run({ message: tool.name, context, signal });
    while (result.status === "paused") {
      const decisions: Record<string, Decision> = {};
      for (const pending of result.pending) decisions[pending.callId] = await decide(pending, call, options);
      result = await agent.run({ state: result.state, decisions, context, signal });
    }
    return result.messages.find((message) => message.role === "tool")!.content[0]!;
  } catch (error) {
    if (!signal.aborted) report(error instanceof AgentError ? (error.cause ?? error) : error);
    return { content: "internal error", isError: true };
  }
}

function modelThatMakes({ tool, args }: Call): Model {
  const call = { type: "tool_call", id: "call", name: tool.name, arguments: JSON.stringify(args) } as const;
  return {
    generate: async ({ messages }) => ({
      message: { role: "assistant", content: messages.length === 1 ? [call] : "Done." },
    }),
  };
}

async function decide(
  pending: PendingCall,
  { context, signal }: Call,
  { approve }: McpOptions<unknown>,
): Promise<Decision> {
  if (!approve) return { approved: false, reason: "it needs a person's approval, and this server cannot ask for one" };
  const verdict = await approve(pending, { context, signal });
  return typeof verdict === "object" ? verdict : { approved: verdict === true };
}

function log(error: unknown, { tool }: { tool: string }): void {
  console.error("tool %s failed:", tool, error);
}
