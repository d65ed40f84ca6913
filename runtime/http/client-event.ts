import type { AgentEvent, Usage } from "../agent/index.ts";
import type { Json } from "../tool/index.ts";

/** A call that waits for a decision. `details` is what the server's `showPending` gave. */
export interface ClientCall {
  callId: string;
  name: string;
  details?: Json;
}

/** A served agent's response: its answer, its output, or word that it waits for decisions. */
export type ClientResult<Output = unknown> =
  | { answer: string; usage: Usage }
  | { output: Output; usage: Usage }
  | { status: "paused"; pending: ClientCall[]; usage: Usage };

/** What a client may know of a run. With an `id`, a client that reconnects can ask for what came after it. */
export type ClientEvent<Output = unknown> = { id?: string } & (
  | { type: "text"; text: string }
  | { type: "tool_called"; name: string }
  | { type: "tool_returned"; name: string; failed: boolean }
  | { type: "answer_rejected" }
  | ({ type: "done" } & ClientResult<Output>)
);

/**
 * An event as a client may see it, or undefined if it may not. Tool arguments and results, thinking and the reason
 * for a rejection are left out, and so is the text of an agent with an output, which has not been checked yet.
 */
export function clientEvent<Output>(
  event: AgentEvent<Output>,
  agent: { readonly hasOutput: boolean },
): ClientEvent<Output> | undefined {
  switch (event.type) {
    case "text":
      return agent.hasOutput ? undefined : { type: "text", text: event.text };
    case "tool_call_end":
      return { type: "tool_called", name: event.name };
    case "tool_result":
      return { type: "tool_returned", name: event.name, failed: event.isError };
    case "answer_rejected":
      return { type: "answer_rejected" };
    case "done": {
      const { result } = event;
      const { usage } = result;
      if (result.status === "paused") {
        const pending = result.pending.map(({ callId, name }) => ({ callId, name }));
        return { type: "done", status: "paused", pending, usage };
      }
      return agent.hasOutput
        ? { type: "done", output: result.output, usage }
        : { type: "done", answer: result.text, usage };
    }
    default:
      return undefined;
  }
}
