import { connectionDb, lend, type Connection } from "./connection.ts";
import { checkTexts, type Db, type Driver, type SqlText } from "./db.ts";

interface PgliteResult {
  rows: SqlText[][];
  rowCount?: number;
  command?: string;
}

/** PGlite, or one of its transactions. */
interface Pglite extends Driver {
  query(text: string, values?: SqlText[], options?: object): Promise<PgliteResult>;
  exec(text: string, options?: object): Promise<PgliteResult[]>;
  transaction?<Result>(work: (tx: Pglite) => Promise<Result>): Promise<Result>;
}

export function isPglite(driver: Driver): driver is Pglite {
  return "exec" in driver;
}

const asText = (text: string) => text;
const forEveryType = new Proxy({}, { get: () => asText });
const options = { rowMode: "array", parsers: forEveryType, serializers: forEveryType };

function connectionOf(pglite: Pglite): Connection {
  return {
    driver: pglite,
    async run(text, values) {
      checkTexts(values);
      const result =
        values.length > 0 ? await pglite.query(text, values, options) : (await pglite.exec(text, options)).at(-1)!;
      return { rows: result.rows, rowCount: result.rowCount ?? 0 };
    },
    control: async (text) => (await pglite.exec(text)).at(-1)!.command,
    isIdle: () => false,
  };
}

export function pgliteDb(pglite: Pglite): Db {
  const connection = connectionOf(pglite);
  if (!pglite.transaction) return connectionDb(connection);
  // PGlite's own transaction also holds back statements that reach it some other way.
  return {
    runSql: connection.run,
    transact: (work) => pglite.transaction!((tx) => lend(connectionOf(tx), work)),
  };
}
