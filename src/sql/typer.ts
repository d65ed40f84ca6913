// The entry to typing. Importing it loads PGlite and the parser, so import it only when the cache has no answer.
import type { PGlite } from "@electric-sql/pglite";
import { loadModule } from "libpg-query";
import { Source } from "../syntax/source.ts";
import { schemaKey } from "./cache-key.ts";
import { readCatalog, type Catalog } from "./catalog.ts";
import { openSchemaDatabase, type SchemaDatabase } from "./migrate.ts";
import { SqlMistake, toProblem } from "./model.ts";
import type { QueryTyping, SqlFile, SqlProblem, TypingJob, TypingResult } from "./model.ts";
import { typeQuery } from "./type-query.ts";

export interface Typer {
  type(job: TypingJob): Promise<TypingResult>;
  close(): Promise<void>;
}

interface Session {
  key: string;
  database: SchemaDatabase;
  schema: Catalog | { file: number; problem: SqlProblem };
}

function problemOf(error: unknown): { problem: SqlProblem } {
  if (error instanceof SqlMistake) return { problem: toProblem(error.diagnostic) };
  throw error;
}

async function openSession(key: string, files: SqlFile[], previous: Session | undefined): Promise<Session> {
  const [database] = await Promise.all([openSchemaDatabase(files, previous?.database), loadModule()]);
  const session = { key, database };
  for (const [file, { path, text }] of files.entries()) {
    const failure = await database.apply(new Source(path, text)).catch(problemOf);
    if (failure) return { ...session, schema: { file, ...failure } };
  }
  return { ...session, schema: await readCatalog(database.db) };
}

/** Keeps its database from one job to the next, and runs them one at a time. */
export function createTyper(): Typer {
  let session: Session | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = queue.then(work);
    queue = result.catch(() => {});
    return result;
  }

  async function close(): Promise<void> {
    const db = session?.database.db;
    session = undefined;
    await db?.close();
  }

  async function type(job: TypingJob): Promise<TypingResult> {
    const key = schemaKey(job.schema);
    if (session?.key !== key) {
      const previous = session;
      session = undefined;
      session = await openSession(key, job.schema, previous);
    }
    const { database, schema } = session;
    const db = database.db as PGlite;
    if ("problem" in schema) return schema;
    const queries: QueryTyping[] = [];
    for (const query of job.queries)
      queries.push(await typeQuery(db, schema, query).then((typed) => ({ typed }), problemOf));
    return { tables: schema.summary(), queries };
  }

  return { type: (job) => inTurn(() => type(job)), close: () => inTurn(close) };
}
