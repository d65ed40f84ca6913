export { migrations } from "./migrations.ts";
export { postgresThreads, type PostgresThreads, type PostgresThreadsOptions } from "./store.ts";
