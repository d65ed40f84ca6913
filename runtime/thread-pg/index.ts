export { migrations } from "./migrations_sql.ts";
export { postgresThreads, type PostgresThreads, type PostgresThreadsOptions } from "./store.ts";
