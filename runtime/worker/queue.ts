import type { Db } from "pg-boss";
import type { ThreadRef, WakeQueue } from "../thread/index.ts";

const name = "agentflow-threads";

export interface ThreadQueueOptions {
  /** The database that holds the threads. It must not be behind a transaction pooler, since workers `LISTEN`. */
  connectionString?: string | undefined;
  /** Gets pg-boss's own errors, such as a lost connection, which it recovers from. By default, the console. */
  onError?: ((error: unknown) => void) | undefined;
  /** Any other option of pg-boss, such as `ssl` or `schema`. */
  [option: string]: unknown;
}

export interface ThreadQueue extends WakeQueue {
  /** Closes its connections. Stop the workers first. */
  stop(): Promise<void>;
}

/** Starts pg-boss, to carry wake-ups between machines. Give it to `postgresThreads` wherever you send or work. */
export async function threadQueue({ onError = report, ...options }: ThreadQueueOptions): Promise<ThreadQueue> {
  const { PgBoss } = await import("pg-boss").catch((cause) => {
    throw new Error("threadQueue needs pg-boss, and Node 22.12 or later: npm install pg-boss", { cause });
  });
  const boss = new PgBoss({ useListenNotify: true, schedule: false, max: 2, ...(options as object) });
  boss.on("error", onError);
  try {
    await boss.start();
    // A job only says "look at this thread". The store's leases see the work through, so none needs a retry.
    await boss.createQueue(name, { notify: true, retryLimit: 0, deleteAfterSeconds: 3600 });
  } catch (error) {
    await boss.stop({ graceful: false });
    throw error;
  }

  return {
    async enqueue(ref, driver) {
      await boss.send(name, ref, { db: databaseOf(driver) });
    },
    async consume(wake) {
      const id: string = await boss.work<ThreadRef>(name, async (jobs) => {
        for (const { data } of jobs) await wake(data);
        // One notification may stand for several jobs, so look again at once.
        boss.notifyWorker(id);
      });
      return () => boss.offWork(name, { id, wait: true });
    },
    stop: () => boss.stop(),
  };
}

function databaseOf(driver: unknown): Db {
  const connection = driver as { query: Db["executeSql"] };
  return { executeSql: (text, values) => connection.query(text, values) };
}

function report(error: unknown): void {
  console.error("thread queue:", error);
}
