import { runSql, transaction, type Database } from "../sql/index.ts";
import { migrations } from "./migrations_sql.ts";

/** Each migration records itself, so one that your own tool has applied is not applied again. */
export async function migrate(db: Database): Promise<void> {
  const numbered = numberedMigrations();
  await transaction(db, async (tx) => {
    // Servers that start together take turns, and the later ones find nothing to do.
    await runSql(tx, "SELECT pg_advisory_xact_lock(hashtext('agentflow.migrations'))");
    const applied = await appliedVersions(tx);
    for (const [version, { sql }] of numbered) {
      if (applied.includes(version)) continue;
      await runSql(tx, sql);
      // One that was added to an ejected copy need not record itself.
      await runSql(tx, "INSERT INTO agentflow.migrations (version) VALUES ($1) ON CONFLICT DO NOTHING", [`${version}`]);
    }
  });
}

function numberedMigrations(): Map<number, { sql: string }> {
  const numbered = new Map<number, { sql: string }>();
  for (const migration of migrations) {
    const version = Number.parseInt(migration.name, 10);
    if (!(version < 2 ** 31) || numbered.has(version)) {
      throw new Error(`the name of migration ${migration.name} must start with a number of its own, such as 0100_`);
    }
    numbered.set(version, migration);
  }
  return numbered;
}

async function appliedVersions(db: Database): Promise<number[]> {
  const table = await runSql(db, "SELECT 1 FROM pg_tables WHERE schemaname = 'agentflow' AND tablename = 'migrations'");
  if (table.rows.length === 0) return [];
  const { rows } = await runSql(db, "SELECT version FROM agentflow.migrations");
  return rows.map(([version]) => Number(version));
}
