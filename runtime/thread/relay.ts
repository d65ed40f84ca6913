import { AgentError, type AgentEvent } from "../agent/index.ts";
import { clientEvent, HttpError, type ClientEvent } from "../http/index.ts";
import { followThread } from "./follow.ts";
import type { RunFailure, ThreadEvent, ThreadRef } from "./records.ts";
import type { ThreadStore } from "./store.ts";

/** Where a client is in a thread's events, and what it waits for. */
export interface Position {
  after: number;
  /** The `seq` of the message that it sent, unless it sent decisions. */
  message?: number | undefined;
  /** The run that answers it, once there is one. */
  run: string | undefined;
  /** Whether it has had text that a new runner would write again. */
  isInText?: boolean;
}

/** Undefined while the message is queued. */
export async function runOfMessage(store: ThreadStore, ref: ThreadRef, seq: number): Promise<string | undefined> {
  const { items } = await store.inbox({ ...ref, cursor: String(seq - 1), limit: 1 });
  const [message] = items;
  if (message?.seq !== seq) throw new HttpError(404, "message not found");
  return message.status === "queued" ? undefined : message.run!;
}

/** The events of the run that answers a client, as the client may see them, up to its end or a pause. */
export async function* relay(
  store: ThreadStore,
  ref: ThreadRef,
  { after, message, run, isInText = false }: Position,
  signal: AbortSignal,
): AsyncGenerator<ClientEvent, void> {
  for await (const event of followThread({ store, ...ref, after, signal })) {
    if (event.type === "message_taken" && event.message === message) run ??= event.run;
    const isWanted = event.type === "paused" ? await isStillPaused(store, ref, event) : event.run === run;
    if (!isWanted) continue;

    if (event.type === "cancelled") throw new HttpError(409, "the run was cancelled", { code: "cancelled" });
    if (event.type === "failed") {
      // A message that failed along with others gets a run of its own.
      if (!message || (await runOfMessage(store, ref, message)) === run) throw errorOf(event.error);
      run = undefined;
    }
    const shown: ClientEvent | undefined =
      event.type === "run_start" && isInText ? { type: "answer_rejected" } : project(event);
    if (!shown) continue;
    isInText = shown.type === "text";
    yield { ...shown, id: message ? `${event.seq}-${message}` : `${event.seq}` };
    if (shown.type === "done") return;
  }
  throw signal.reason;
}

async function isStillPaused(store: ThreadStore, ref: ThreadRef, { pending }: ThreadEvent & { type: "paused" }) {
  const waiting = await store.pending(ref);
  return waiting.some((call) => pending.some(({ callId }) => callId === call.callId));
}

function project(event: ThreadEvent): ClientEvent | undefined {
  const isEnd = event.type === "done" || event.type === "paused";
  // Recorded events hold all that `clientEvent` reads, and it passes over the kinds that only threads have.
  const original = isEnd ? { type: "done", result: { ...event, status: event.type } } : event;
  return clientEvent(original as AgentEvent, { hasOutput: "output" in event });
}

function errorOf({ code, message }: RunFailure): AgentError {
  return new AgentError(code === "crashed" ? "unknown_error" : code, message);
}
