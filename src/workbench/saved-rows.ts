import { runSql, type Database } from "agentflow/sql";

/** For each table, a statement that copies its rows aside and one that puts them back. Sequences need only the second. */
const statements = `
  WITH own AS (
    SELECT c.oid, c.relkind FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  ), tables AS (
    SELECT oid, string_agg(quote_ident(attname), ', ') AS columns
    FROM own JOIN pg_attribute ON attrelid = oid
    WHERE relkind = 'r' AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    GROUP BY oid
  )
  SELECT '', format('TRUNCATE %s CASCADE', string_agg(oid::regclass::text, ', ')), 1 FROM tables HAVING count(*) > 0
  UNION ALL
  SELECT format('CREATE TEMP TABLE af_saved_%s AS SELECT %s FROM ONLY %s', oid, columns, oid::regclass),
    format('INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE TABLE af_saved_%s', oid::regclass, columns, oid), 2
  FROM tables
  UNION ALL
  SELECT '', format('SELECT setval(%s, %s, %L)', oid, coalesce(last, seqstart), last IS NOT NULL), 3
  FROM own JOIN pg_sequence ON seqrelid = oid, pg_sequence_last_value(oid) AS last
  ORDER BY 3`;

/**
 * Gives a function that restores a database's rows and sequences as they are now. That is far quicker than starting
 * another, and unlike a rollback it lets each statement commit as it does in production.
 */
export async function saveRows(db: Database): Promise<() => Promise<unknown>> {
  const { rows } = await runSql(db, statements);
  const script = (column: number) => rows.map((row) => row[column]).join(";\n");
  await runSql(db, `${script(0)}; SELECT 1`);
  // A replica runs neither triggers nor foreign key checks.
  return () => runSql(db, `BEGIN; SET LOCAL session_replication_role = replica; ${script(1)}; COMMIT`);
}
