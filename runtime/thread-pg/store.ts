import type { SessionStore } from "../session/index.ts";
import { toDb, type Database } from "../sql/index.ts";
import { ThreadStore, type WakeQueue } from "../thread/index.ts";
import { migrate } from "./migrate.ts";
import { postgresSessions } from "./sessions.ts";
import { postgresStorage } from "./storage.ts";

export interface PostgresThreadsOptions {
  /** Wakes workers on other machines. It must be in the same database. */
  queue?: WakeQueue | undefined;
}

export interface PostgresThreads extends ThreadStore<Database> {
  /** Creates or upgrades the tables. Any number of servers may call it at once. */
  migrate(): Promise<void>;
  /** A store for `Session`, in the same database. */
  readonly sessions: SessionStore;
}

/** Keeps threads in the `agentflow` schema of a `pg` pool or PGlite. */
export function postgresThreads(database: Database, { queue }: PostgresThreadsOptions = {}): PostgresThreads {
  const db = toDb(database);
  const store = new ThreadStore(postgresStorage(db, queue), queue);
  return Object.assign(store, { migrate: () => migrate(db), sessions: postgresSessions(db) });
}
