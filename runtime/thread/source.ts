import { HttpError, type ClientEvent, type RunSource, type Turn } from "../http/index.ts";
import { ThreadError, threadNotFound } from "./errors.ts";
import type { ThreadRef } from "./records.ts";
import { relay, runOfMessage, type Position } from "./relay.ts";
import type { ThreadStore } from "./store.ts";

const statuses = { not_found: 404, invalid: 400, conflict: 409, lease_lost: 409 };

/** Backs a served agent with a thread. A worker does the running, so a client that leaves cancels nothing. */
export function threadSource({ store, owner, thread }: { store: ThreadStore } & ThreadRef): RunSource {
  const ref = { owner, thread };

  /** Does what the client asked, and says where the events that answer it start. */
  async function act(turn: Turn): Promise<Position> {
    const found = await store.getThread(ref);
    if (!found) throw threadNotFound();
    const { lastEvent } = found;
    if (turn.decisions) {
      const { items } = await store.runs({ ...ref, limit: 1 });
      for (const [callId, decision] of Object.entries(turn.decisions))
        await store.decide({ ...ref, callId, ...decision });
      return { after: lastEvent, run: items[0]?.id };
    }

    const key = turn.key ?? crypto.randomUUID();
    const { seq: message, isDuplicate } = await store.send({ ...ref, key, content: turn.message! });
    const run = isDuplicate ? await runOfMessage(store, ref, message) : undefined;
    // The last event may be a pause, which the new message waits behind.
    if (!run) return { after: Math.max(0, lastEvent - 1), message, run };
    const [first] = await store.events({ ...ref, run, limit: 1 });
    return { after: first!.seq - 1, message, run };
  }

  async function positionOf(id: string): Promise<Position> {
    const [, seq, messageSeq] = /^([1-9]\d{0,8})(?:-([1-9]\d{0,14}))?$/.exec(id) ?? [];
    const [seen] = seq ? await store.events({ ...ref, after: Number(seq) - 1, limit: 1 }) : [];
    if (!seen) throw new HttpError(404, "Last-Event-ID is not an event of this thread");
    const message = messageSeq ? Number(messageSeq) : undefined;
    const run = message ? await runOfMessage(store, ref, message) : seen.run;
    // A client that has had the end gets it again, since no other will come.
    return { after: seen.type === "done" ? seen.seq - 1 : seen.seq, message, run, isInText: seen.type === "text" };
  }

  async function* eventsFrom(position: Position, signal: AbortSignal): AsyncGenerator<ClientEvent, void> {
    try {
      yield* relay(store, ref, position, signal);
    } catch (error) {
      refuse(error);
    }
  }

  return {
    send: async (turn) => eventsFrom(await act(turn).catch(refuse), turn.signal),
    resume: async ({ after, signal }) => eventsFrom(await positionOf(after).catch(refuse), signal),
    pending: () => store.pending(ref).catch(refuse),
  };
}

function refuse(error: unknown): never {
  throw error instanceof ThreadError ? new HttpError(statuses[error.code], error.message) : error;
}
