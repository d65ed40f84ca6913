import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { embeddedPostgres, runSql, transaction, type Database } from "agentflow/sql";

/** The server at `url`, or else an embedded Postgres in memory. */
export async function openDatabase(url: string | undefined): Promise<{ db: Database; close(): Promise<void> }> {
  if (!url) {
    const db = await embeddedPostgres();
    return { db, close: () => db.close() };
  }
  const { default: pg } = await import("pg");
  const db = new pg.Pool({ connectionString: url });
  db.on("error", (error) => console.error(`lost an idle connection: ${error.message}`));
  return { db, close: () => db.end() };
}

/** Stands in for your migration tool. */
export async function migrate(db: Database): Promise<void> {
  const folder = join(import.meta.dirname, "migrations");
  await transaction(db, async (tx) => {
    await runSql(tx, "CREATE TABLE IF NOT EXISTS notes_migrations (name text PRIMARY KEY)");
    for (const name of readdirSync(folder)
      .filter((file) => file.endsWith(".sql"))
      .sort()) {
      const { rowCount } = await runSql(tx, "INSERT INTO notes_migrations VALUES ($1) ON CONFLICT DO NOTHING", [name]);
      if (rowCount > 0) await runSql(tx, readFileSync(join(folder, name), "utf8"));
    }
  });
}
