import { runSql, transaction, type Database } from "../sql/index.ts";
import { migrations } from "./migrations.ts";

/** Each migration records itself, so one that your own tool has applied is not applied again. */
export async function migrate(db: Database): Promise<void> {
  await transaction(db, async (tx) => {
    // Servers that start together take turns, and the later ones find nothing to do.
    await runSql(tx, "SELECT pg_advisory_xact_lock(hashtext('agentflow.migrations'))");
    const applied = await appliedVersions(tx);
    for (const { version, sql } of migrations) if (!applied.includes(version)) await runSql(tx, sql);
  });
}

async function appliedVersions(db: Database): Promise<number[]> {
  const table = await runSql(db, "SELECT 1 FROM pg_tables WHERE schemaname = 'agentflow' AND tablename = 'migrations'");
  if (table.rows.length === 0) return [];
  const { rows } = await runSql(db, "SELECT version FROM agentflow.migrations");
  return rows.map(([version]) => Number(version));
}
