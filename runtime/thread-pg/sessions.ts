import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageFormat } from "../agent/index.ts";
import type { SavedSession, SessionStore } from "../session/index.ts";
import type { Database } from "../sql/index.ts";
import { loadSession, lockSession, renewSession, saveSession, unlockSession } from "./sessions_sql.ts";

const leaseMs = 15_000;
const pollMs = 50;

/** Quoting first keeps apart ids that UTF-8 cannot, such as lone surrogates. */
const keyOf = (id: string) => createHash("sha256").update(JSON.stringify(id)).digest("hex");

export function postgresSessions(db: Database): SessionStore {
  const holders = new Map<string, string>();
  return {
    async load(id) {
      const row = await loadSession(db, { id: keyOf(id) });
      if (!row) return null;
      const { format, messages, run, asked } = row;
      return { format, messages: messages ?? [], ...(run ? { run } : {}), ...(asked ? { asked } : {}) } as SavedSession;
    },

    async save(id, { format, messages, run, asked }, { kept }) {
      const holder = holders.get(id);
      const change = { format, run, asked, kept, added: messages.slice(kept) };
      if (holder && (await saveSession(db, { id: keyOf(id), holder, ...change }))) return;
      throw new Error(`session ${JSON.stringify(id)} is not locked: another process may have taken it over`);
    },

    async lock(id, signal) {
      const lease = { id: keyOf(id), holder: crypto.randomUUID(), lease_ms: leaseMs };
      while ((await lockSession(db, { ...lease, format: messageFormat })) === 0) {
        await sleep(pollMs, undefined, { signal });
      }
      holders.set(id, lease.holder);
      // A lost lease is reported by the next save.
      const renewal = setInterval(() => renewSession(db, lease).catch(() => {}), leaseMs / 3).unref();
      return () => {
        clearInterval(renewal);
        holders.delete(id);
        return unlockSession(db, lease);
      };
    },
  };
}
