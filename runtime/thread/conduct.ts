import { combineHooks, textOf, toolCallsOf } from "../agent/index.ts";
import type { AgentEvent, Hooks, RunResult, RunSettings, UserMessage } from "../agent/index.ts";
import { oversizedResults } from "../compact/index.ts";
import { toMessage } from "./intake.ts";
import type { Journal } from "./journal.ts";
import type { Lease } from "./lease.ts";
import type { Loaded } from "./load.ts";
import type { Assignment } from "./options.ts";
import type { InboxMessage } from "./records.ts";

/** What a run is tied to. */
export interface Hold {
  loaded: Loaded;
  lease: Lease;
  journal: Journal;
  signal: AbortSignal;
  readQueued(): Promise<InboxMessage[]>;
}

/** Takes queued messages into the run, and gives them as the model will see them. */
export function take({ loaded, lease }: Hold, queued: InboxMessage[]): UserMessage[] {
  const batch = loaded.intake.take(queued);
  for (const { seq, key, from } of batch) lease.record({ type: "message_taken", message: seq, key, from });
  return batch.map(toMessage);
}

/** Runs the agent from where the thread stands, with hooks that feed it the inbox and save its steps. */
export async function conduct(hold: Hold, assignment: Assignment): Promise<RunResult> {
  const { agent, stream = false, ...given } = assignment;
  const { loaded, lease, journal, signal } = hold;
  const arriving = take(hold, loaded.queued);
  const origin = originOf(loaded, arriving);
  for (const [callId, decision] of Object.entries(loaded.decisions)) {
    lease.record({ type: "decision", callId, ...decision });
  }

  const hooks: Hooks = {
    async beforeTurn(messages, { turn, maxTurns }) {
      // Messages wait while earlier ones are unanswered, so that they do not share the fate of one that crashes.
      // They also sit out the last turn, on which the model could use no tools for them.
      const isOpen = journal.isCaughtUp && turn < maxTurns;
      if (isOpen && lease.hasMail) arriving.push(...take(hold, await hold.readQueued()));
      messages.push(...arriving.splice(0));
    },
    checkpoint: (state, step) => journal.checkpoint(state, step, agent.hasOutput),
    onEvent: (event) => recordEvent(lease, event, agent.hasOutput ? "never" : stream ? "streamed" : "whole"),
  };
  // Last, so that it shortens what the caller's hooks have made of a request.
  const combined = combineHooks(combineHooks(hooks, given as Hooks), oversizedResults());
  const options = { ...given, ...combined, ...origin, signal } as never;
  if (!stream) return agent.run(options);
  let result: RunResult | undefined;
  for await (const event of agent.stream(options)) if (event.type === "done") result = event.result;
  return result!;
}

/** Moves messages from `arriving` to the run's options, where the agent's own `beforeTurn` sees them. */
function originOf({ state, decisions, isResumed }: Loaded, arriving: UserMessage[]): RunSettings {
  if (isResumed) return { state, decisions };
  // The agent's `user` prompt opens only a conversation that has no `messages`.
  if (state.messages.length === 0) return { message: arriving.shift()!.content };
  return { messages: [...state.messages, ...arriving.splice(0)] };
}

function recordEvent(lease: Lease, event: AgentEvent, text: "never" | "streamed" | "whole"): void {
  switch (event.type) {
    case "text":
      if (text === "streamed") lease.record(event);
      return;
    case "turn_end": {
      const { message, usage, stopReason } = event.response;
      // An answer may yet be rejected, so its text waits for `done`.
      const remark = text === "whole" && toolCallsOf(message).length > 0 && textOf(message);
      if (remark) lease.record({ type: "text", text: remark });
      return lease.record({ type: "turn_end", turn: event.turn, usage, stopReason });
    }
    case "done":
      if (text === "whole" && event.result.status === "done") lease.record({ type: "text", text: event.result.text });
      return;
    case "tool_call_end":
    case "tool_result":
    case "answer_rejected":
      return lease.record(event);
  }
}
