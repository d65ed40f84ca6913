import { connectionDb, transact, type Connection } from "./connection.ts";
import type { Db, Driver, SqlText } from "./db.ts";

interface PgResult {
  rows: SqlText[][];
  rowCount: number | null;
  command: string;
}

interface PgClient {
  query(config: object): Promise<PgResult | PgResult[]>;
  getTransactionStatus?(): string | null;
}

interface PooledClient extends PgClient {
  on(event: "error", listener: () => void): void;
  off(event: "error", listener: () => void): void;
  release(destroy: boolean): void;
}

interface PgPool {
  totalCount: number;
  connect(): Promise<PooledClient>;
}

const asText = (text: string) => text;
const types = { getTypeParser: () => asText };

/** An ejected copy of this folder may share a pool with the packaged one, and must agree with it on names. */
function statementName(text: string): string {
  const shared = globalThis as Record<symbol, Map<string, string> | undefined>;
  const names = (shared[Symbol.for("agentflow.statementNames")] ??= new Map());
  if (!names.has(text)) names.set(text, `agentflow_${names.size}`);
  return names.get(text)!;
}

function connectionOf(client: PgClient, named: boolean): Connection {
  const last = (result: PgResult | PgResult[]) => (Array.isArray(result) ? result.at(-1)! : result);
  return {
    driver: client,
    async run(text, values) {
      // Text that may hold several statements cannot be prepared.
      const name = named && (values.length > 0 || !text.includes(";")) ? statementName(text) : undefined;
      const { rows, rowCount } = last(await client.query({ text, values, name, types, rowMode: "array" }));
      return { rows, rowCount: rowCount ?? 0 };
    },
    control: async (text) => last(await client.query({ text })).command,
    isIdle: () => client.getTransactionStatus?.() === "I",
  };
}

const ignore = () => {};

/** Unlike `pool.query`, this keeps the connection after an ordinary error such as a unique violation. */
async function borrow<Result>(pool: PgPool, use: (client: PgClient) => Promise<Result>): Promise<Result> {
  const client = await pool.connect();
  // A lost connection fails the statement. Unheard, its error event would also end the process.
  client.on("error", ignore);
  let isBroken = false;
  try {
    return await use(client);
  } catch (error) {
    isBroken = !(await isReusable(client));
    throw error;
  } finally {
    client.off("error", ignore);
    client.release(isBroken);
  }
}

/** Whether it still answers, and was not left inside a transaction. */
function isReusable(client: PgClient): Promise<boolean> {
  return client.query({ text: "" }).then(
    () => client.getTransactionStatus?.() === "I",
    () => false,
  );
}

export function pgDb(driver: Driver, named: boolean): Db {
  if (!("totalCount" in driver)) return connectionDb(connectionOf(driver as unknown as PgClient, named));
  const pool = driver as unknown as PgPool;
  return {
    runSql: (text, values) => borrow(pool, (client) => connectionOf(client, named).run(text, values)),
    transact: (work) =>
      borrow(pool, (client) => transact({ ...connectionOf(client, named), isIdle: () => true }, work)),
  };
}
