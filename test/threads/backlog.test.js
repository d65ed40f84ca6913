import { postgresThreads } from "agentflow/thread-pg";
import { expect, test } from "vitest";
import { onEachDatabase } from "../support/postgres.js";

await onEachDatabase((database) => {
  test("workers are offered the oldest threads, each once however many messages it has", async () => {
    const store = postgresThreads(database.db);
    await store.migrate();
    const refs = [];
    for (const messages of [1, 5, 1, 2, 1]) {
      const { owner, id: thread } = await store.createThread({ owner: "ada", agent: "support" });
      for (let key = 0; key < messages; key++) await store.send({ owner, thread, key: `k${key}`, content: "Hi" });
      refs.push({ owner, thread });
      // PGlite's clock ticks once a millisecond.
      await database.db.query("SELECT pg_sleep(0.002)");
    }
    await store.storage.claim(refs[0], 60_000);
    expect(await store.storage.dueAcrossOwners(3)).toEqual(refs.slice(1, 4));
  });
});
