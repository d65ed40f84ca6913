import { memorySessions, type SessionStore } from "../session/index.ts";
import { copy, MemoryThread } from "./memory-thread.ts";
import type { ThreadRef } from "./records.ts";
import type { Range, ThreadStorage } from "./storage.ts";
import { ThreadStore } from "./store.ts";

/** Keeps threads and sessions for as long as the process lives. */
export function memoryThreads(): ThreadStore & { sessions: SessionStore } {
  return Object.assign(new ThreadStore(memoryStorage()), { sessions: memorySessions() });
}

function memoryStorage(): ThreadStorage {
  const threads = new Map<string, MemoryThread>();
  /** Those that have work, so that looking for it costs the same however many are idle. */
  const busy = new Set<MemoryThread>();
  let lastSeq = 0;
  const nextSeq = () => ++lastSeq;

  function find({ owner, thread }: ThreadRef): MemoryThread | undefined {
    const found = threads.get(thread);
    return found?.info.owner === owner ? found : undefined;
  }
  function update<Result>(ref: ThreadRef, change: (thread: MemoryThread) => Result): Result | undefined {
    const thread = find(ref);
    if (!thread) return undefined;
    const result = change(thread);
    if (thread.hasWork()) busy.add(thread);
    else busy.delete(thread);
    return result;
  }
  const ownedBy = (owner: string) =>
    [...threads.values()].map(({ info }) => info).filter((info) => info.owner === owner);

  return {
    async createThread(given, db) {
      refuseTransaction(db);
      const info = { ...copy(given), seq: nextSeq(), createdAt: new Date().toISOString(), lastEvent: 0 };
      threads.set(info.id, new MemoryThread(info, nextSeq));
      return copy(info);
    },
    getThread: async (ref) => copy(find(ref)?.info ?? null),
    async listThreads(owner, agent, range) {
      return newestFirst(ownedBy(owner), range, (info) => agent === undefined || info.agent === agent);
    },
    async deleteThread(ref) {
      const thread = find(ref);
      if (!thread) return false;
      busy.delete(thread);
      return threads.delete(ref.thread);
    },
    async directory(owner) {
      const oldest = new Map<string, string>();
      for (const { agent, id } of ownedBy(owner)) if (!oldest.has(agent)) oldest.set(agent, id);
      return [...oldest].map(([agent, thread]) => ({ agent, thread }));
    },

    async send(ref, message, db) {
      refuseTransaction(db);
      return update(ref, (thread) => thread.send(copy(message))) ?? null;
    },
    async inbox(ref, status, range) {
      return oldestFirst(find(ref)?.inbox.values(), range, (message) => !status || message.status === status);
    },
    transcript: async (ref) => copy(find(ref)?.transcript ?? []),
    history: async (ref, range) => newestFirst(find(ref)?.history(), range),
    runs: async (ref, range) => newestFirst(find(ref)?.runs, range),
    events: async (ref, run, range) => oldestFirst(find(ref)?.events, range, (event) => !run || event.run === run),

    approvals: async (ref) => copy([...(find(ref)?.approvals.values() ?? [])]),
    async pendingAcrossOwners(filter, range) {
      const approvals = [...threads.values()].flatMap((thread) => [...thread.approvals.values()]);
      approvals.sort((a, b) => a.seq - b.seq);
      const wanted = Object.entries(filter);
      return oldestFirst(approvals, range, ({ decision, metadata }) => {
        return decision === null && wanted.every(([key, value]) => metadata[key] === value);
      });
    },
    decide: async (ref, callId, decision) =>
      copy(update(ref, (thread) => thread.decide(callId, copy(decision))) ?? null),
    cancel: async (ref) => update(ref, (thread) => thread.cancel()) ?? false,

    async dueAcrossOwners(limit) {
      const due = [...busy].filter((thread) => thread.isDue());
      due.sort((a, b) => a.waitingSince() - b.waitingSince());
      return due.slice(0, limit).map(({ info }) => ({ owner: info.owner, thread: info.id }));
    },
    claim: async (ref, leaseMs) => copy(find(ref)?.claim(leaseMs) ?? null),
    save: async (ref, claim, change) => update(ref, (thread) => thread.save(claim, copy(change))) ?? null,
  };
}

function refuseTransaction(db: unknown): void {
  if (db !== undefined) throw new TypeError(`memoryThreads cannot join a transaction: leave out "db"`);
}

function oldestFirst<Item extends { seq: number }>(
  items: Iterable<Item> = [],
  { cursor = 0, limit }: Range,
  isWanted: (item: Item) => boolean,
): Item[] {
  return copy([...items].filter((item) => item.seq > cursor && isWanted(item)).slice(0, limit));
}

function newestFirst<Item extends { seq: number }>(
  items: Item[] = [],
  { cursor = Infinity, limit }: Range,
  isWanted: (item: Item) => boolean = () => true,
): Item[] {
  const wanted = items.filter((item) => item.seq < cursor && isWanted(item));
  return copy(wanted.sort((a, b) => b.seq - a.seq).slice(0, limit));
}
