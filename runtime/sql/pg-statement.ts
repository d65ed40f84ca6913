import type { SqlResult, SqlText } from "./db.ts";

export interface PgResult extends Omit<SqlResult, "rowCount"> {
  rowCount: number | null;
  command: string;
}

/** What `pg` hands to a submittable query, to write protocol messages with. */
export interface PgConnection {
  stream: { cork?(): void; uncork?(): void };
  parsedStatements: Record<string, string | undefined>;
  parse(message: { text: string; name: string | undefined }): void;
  bind(message: { statement: string | undefined; values: SqlText[] }): void;
  execute(): void;
  sync(): void;
}

const asText = (text: string) => text;
const types = { getTypeParser: () => asText };

/**
 * A statement with values, as a submittable of `pg`. Rows are wanted as text, so it does not have Postgres describe them.
 * Its own properties are also a query config with the same result, so a copy of it works wherever it does not.
 */
export class PgStatement {
  readonly text: string;
  readonly values: SqlText[];
  readonly name: string | undefined;
  readonly types = types;
  readonly rowMode = "array";
  /** Set by `pg`. */
  declare callback: (error: Error | null, result?: PgResult) => void;
  readonly #result: PgResult = { rows: [], rowCount: null, command: "" };

  constructor(text: string, values: SqlText[], name: string | undefined) {
    this.text = text;
    this.values = values;
    this.name = name;
  }

  submit(connection: PgConnection): void {
    const { text, values, name } = this;
    connection.stream.cork?.();
    try {
      if (!name || !connection.parsedStatements[name]) connection.parse({ text, name });
      connection.bind({ statement: name, values });
      connection.execute();
      connection.sync();
    } finally {
      connection.stream.uncork?.();
    }
  }

  handleDataRow({ fields }: { fields: SqlText[] }): void {
    this.#result.rows.push(fields);
  }

  /** The tag is such as `SELECT 2` or `INSERT 0 2`. */
  handleCommandComplete({ text: tag }: { text: string }): void {
    this.#result.rowCount = Number(tag.slice(tag.lastIndexOf(" ") + 1)) || null;
  }

  handleError(error: Error): void {
    this.callback(error);
  }

  /** Only now has it committed, which may yet fail after its last row. */
  handleReadyForQuery(): void {
    this.callback(null, this.#result);
  }
}
