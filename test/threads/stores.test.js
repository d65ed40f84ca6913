// Every store runs the same tests. They share one file so that each database starts once.
import { threadConformance } from "agentflow/testing";
import { memoryThreads } from "agentflow/thread";
import { postgresThreads } from "agentflow/thread-pg";
import { beforeAll, describe, test } from "vitest";
import { onEachDatabase } from "../support/postgres.js";
import { databaseTests, serverTests } from "./postgres.js";
import { recoveryTests } from "./recovery.js";
import { runningTests } from "./running.js";

function storeTests(given) {
  describe("conformance", () => {
    for (const { name, run } of threadConformance(() => given.store)) test(name, run);
  });
  describe("running", () => runningTests(given));
  describe("recovery", () => recoveryTests(given));
}

describe("in memory", () => storeTests({ store: memoryThreads() }));

await onEachDatabase((database) => {
  beforeAll(async () => {
    database.store = postgresThreads(database.db);
    await database.store.migrate();
  });
  storeTests(database);
  databaseTests(database);
  if (database.engine === "Postgres") serverTests(database);
});
