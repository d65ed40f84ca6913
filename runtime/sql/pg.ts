import { connectionDb, transact, type Connection } from "./connection.ts";
import { checkTexts, type Db, type Driver, type SqlResult, type SqlText } from "./db.ts";
import { PgStatement, type PgResult } from "./pg-statement.ts";

type Callback<Value> = (error: Error | null | undefined, value: Value) => void;

interface PgClient {
  connection?: object;
  pipeline?: boolean;
  query(config: object, done: Callback<PgResult | PgResult[]>): void;
  getTransactionStatus?(): string | null;
}

interface PooledClient extends PgClient {
  on(event: "error", listener: () => void): this;
  off(event: "error", listener: () => void): void;
  release(destroy: boolean): void;
}

interface PgPool {
  connect(done: Callback<PooledClient>): void;
}

/** An ejected copy of this folder may share a pool with the packaged one, and must agree with it on names. */
function statementName(text: string): string {
  const shared = globalThis as Record<symbol, Map<string, string> | undefined>;
  const names = (shared[Symbol.for("agentflow.statementNames")] ??= new Map());
  if (!names.has(text)) names.set(text, `agentflow_${names.size}`);
  return names.get(text)!;
}

/** pg's callbacks are quicker than its promises. */
function send(
  client: PgClient,
  text: string,
  values: SqlText[],
  named = false,
): Promise<SqlResult & { command: string }> {
  // Text that may hold several statements cannot be prepared.
  const isPrepared = named && (values.length > 0 || !text.includes(";"));
  const statement = new PgStatement(text, values, isPrepared ? statementName(text) : undefined);
  // pg-native and pipelined clients take only configs.
  const isSubmittable = values.length > 0 && client.connection && !client.pipeline;
  return new Promise((resolve, reject) => {
    checkTexts(values);
    client.query(isSubmittable ? statement : { ...statement }, (error, results) => {
      if (error) return reject(error);
      const { rows, rowCount, command } = Array.isArray(results) ? results.at(-1)! : results;
      resolve({ rows, rowCount: rowCount ?? 0, command });
    });
  });
}

const isIdle = (client: PgClient) => client.getTransactionStatus?.() === "I";

function connectionOf(client: PgClient, named: boolean): Connection {
  return {
    driver: client,
    run: (text, values) => send(client, text, values, named),
    control: async (text) => (await send(client, text, [])).command,
    isIdle: () => isIdle(client),
  };
}

const ignore = () => {};

/** Unlike `pool.query`, this keeps the connection after an ordinary error such as a unique violation. */
async function borrow<Result>(pool: PgPool, use: (client: PgClient) => Promise<Result>): Promise<Result> {
  const client = await new Promise<PooledClient>((resolve, reject) => {
    // A lost connection fails the statement. Unheard, its error event would also end the process.
    pool.connect((error, client) => (error ? reject(error) : resolve(client.on("error", ignore))));
  });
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
  return send(client, "", []).then(
    () => isIdle(client),
    () => false,
  );
}

interface Emitter {
  listenerCount?(event: "error"): number;
  on(event: "error", listener: () => void): unknown;
}

export function pgDb(driver: Driver, named: boolean): Db {
  // Losing an idle connection would end the process. A pool replaces it, and a client fails its next statement.
  const emitter = driver as unknown as Emitter;
  if (emitter.listenerCount?.("error") === 0) emitter.on("error", ignore);
  if (!("totalCount" in driver)) return connectionDb(connectionOf(driver as unknown as PgClient, named));
  const pool = driver as unknown as PgPool;
  return {
    runSql: (text, values) => borrow(pool, (client) => send(client, text, values, named)),
    transact: (work) =>
      borrow(pool, (client) => transact({ ...connectionOf(client, named), isIdle: () => true }, work)),
  };
}
