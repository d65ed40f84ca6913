// Applies a project's migrations to embedded Postgres, forgiving what only a real cluster could provide.
import { embeddedPostgres, loadExtension, type EmbeddedPostgres } from "agentflow/sql";
import * as problems from "../diagnostics/catalogue/sql.ts";
import type { Source } from "../syntax/source.ts";
import { empty } from "./empty.ts";
import { SqlMistake, type SqlFile } from "./model.ts";
import { asPostgresError, errorOffset, type PostgresError } from "./postgres-error.ts";
import { statementsOf, type Statement } from "./script.ts";
import { pastedCharacterIn } from "./slips.ts";
import { expectsSupabase, supabaseExtensions, supabaseSession, supabaseStubs } from "./supabase.ts";
import { quoteName, spanAt } from "./tokens.ts";

export interface SchemaDatabase {
  db: EmbeddedPostgres;
  extensions: string[];
  /** Runs a migration or a seed file in a transaction, as far as Postgres allows, or throws a `SqlMistake`. */
  apply(source: Source): Promise<void>;
}

function extensionsOf(files: SqlFile[]): string[] {
  const pattern = /\bcreate\s+extension\s+(?:if\s+not\s+exists\s+)?"?([\w-]+)/gi;
  const names = files.flatMap((file) => Array.from(file.text.matchAll(pattern), (match) => match[1]!.toLowerCase()));
  return names.includes("earthdistance") ? ["cube", ...names] : names;
}

/** A database that is ready for `files`. It takes over `previous`, since emptying one is far quicker than starting one. */
export async function openSchemaDatabase(files: SqlFile[], previous?: SchemaDatabase): Promise<SchemaDatabase> {
  const isSupabase = expectsSupabase(files);
  const extensions: string[] = [];
  const missing: string[] = [];
  for (const name of new Set([...extensionsOf(files), ...(isSupabase ? supabaseExtensions : [])])) {
    if (name !== "plpgsql") ((await loadExtension(name)) ? extensions : missing).push(name);
  }

  // PGlite takes its extensions only when it starts.
  const canReuse =
    previous && extensions.every((name) => previous.extensions.includes(name)) && (await empty(previous.db));
  if (!canReuse) await previous?.db.close();
  const db = canReuse ? previous.db : await embeddedPostgres({ extensions });
  // A pg_dump empties the search path.
  const resetSession = () =>
    db.exec(`RESET SESSION AUTHORIZATION; RESET ROLE; RESET ALL; ${isSupabase ? supabaseSession : ""}`);
  if (isSupabase) await db.exec(supabaseStubs);
  await resetSession();

  async function apply(source: Source): Promise<void> {
    await db.exec("BEGIN");
    try {
      for (const statement of statementsOf(source)) {
        const error = await run(db, statement);
        if (error) throw mistake(source, statement, error, missing);
      }
      await resetSession();
      const error = await attempt(db, "COMMIT");
      if (error) throw mistake(source, { start: 0, end: 0, text: "", opening: "" }, error, missing);
    } catch (error) {
      await db.exec("ROLLBACK");
      throw error;
    }
  }
  return { db, extensions: canReuse ? previous.extensions : extensions, apply };
}

const attempt = (db: EmbeddedPostgres, text: string) => db.exec(text).then(() => undefined, asPostgresError);

/** Statements about the cluster, and the file's own BEGIN, since it already runs in a transaction. */
const skipped =
  /^(?:begin|start transaction|set transaction|comment on (?:extension|database)|(?:create|alter|drop) (?:database|system|subscription|tablespace))\b/;

/** SQLSTATEs of statements that need the work before them committed, such as CREATE INDEX CONCURRENTLY. */
const needsCommit = new Set(["25001", "2D000", "55006", "55P04"]);

async function run(db: EmbeddedPostgres, statement: Statement): Promise<PostgresError | undefined> {
  const { opening, text } = statement;
  if (skipped.test(opening) || /^(?:grant|revoke)\b[^']*\bon\s+database\b/i.test(text)) return undefined;
  if (/^(?:commit|end|rollback)(?: work| transaction)?$/.test(opening)) return attempt(db, `${text}; BEGIN`);
  if (/^(?:savepoint|release|rollback)\b/.test(opening)) return attempt(db, text);

  await db.exec("SAVEPOINT af_statement");
  const error = await attempt(db, text);
  await db.exec(`${error ? "ROLLBACK TO af_statement;" : ""} RELEASE af_statement`);
  if (!error || isHarmless(statement, error)) return undefined;
  if (needsCommit.has(error.code)) {
    return (await attempt(db, "COMMIT")) ?? (await attempt(db, text)) ?? attempt(db, "BEGIN");
  }
  const remedy = remedyFor(error);
  return remedy && !(await attempt(db, remedy)) ? run(db, statement) : error;
}

function isHarmless({ opening }: Statement, { code, message }: PostgresError): boolean {
  if (/^(?:create|alter|drop) extension\b/.test(opening))
    return /^extension ".*" (?:is not available|does not exist|already exists)/.test(message);
  if (/^create (?:role|user)\b/.test(opening)) return code === "42710";
  if (opening.startsWith("set ")) return code === "42704";
  return code === "42P06" && /"(?:public|extensions)"/.test(message);
}

/** Roles and locales belong to the cluster, so migrations may use them without creating them. */
function remedyFor({ message }: PostgresError): string | undefined {
  const [, kind, name = ""] =
    /^(role|collation) "(?:pg_catalog\.)?(.*?)" (?:for encoding .* )?does not exist$/.exec(message) ?? [];
  if (kind === "role") return `CREATE ROLE ${quoteName(name)}`;
  return kind && `CREATE COLLATION pg_catalog.${quoteName(name)} FROM "C"`;
}

function mistake(source: Source, statement: Statement, error: PostgresError, missing: string[]): SqlMistake {
  const slip = pastedCharacterIn(source.text, statement);
  if (slip) return new SqlMistake(problems.migrationFailed(source.at(slip), error.message, slip.hint));
  const isAsWritten = statement.text === source.slice(statement);
  const offset = statement.start + (isAsWritten ? errorOffset(error, statement.text) : 0);
  const mayNeedExtension = missing.length > 0 && error.message.endsWith("does not exist");
  const hint = mayNeedExtension
    ? `Embedded Postgres lacks ${missing.join(" and ")}. If this comes from there, list a file with a stand-in first in \`schema\`.`
    : (error.hint ?? error.detail);
  return new SqlMistake(problems.migrationFailed(source.at(spanAt(source.text, offset)), error.message, hint));
}
