// npm run demo [-- --serve] [--port 3000] [--model anthropic/MODEL]
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import { createApp } from "./app.ts";
import { migrate, openDatabase } from "./database.ts";
import { offlineModel, realModel } from "./model.ts";
import { tour } from "./tour.ts";

const { values: flags } = parseArgs({
  options: { serve: { type: "boolean" }, port: { type: "string", default: "0" }, model: { type: "string" } },
});

const model = flags.model === undefined ? offlineModel : await realModel(flags.model);
if (!model) {
  console.error("--model takes anthropic/MODEL, openai/MODEL or gemini/MODEL");
  process.exit(1);
}
console.log(`Model: ${flags.model ?? "scripted, so no provider is called. Name a real one with --model."}`);

const url = process.env["DATABASE_URL"];
console.log(`Database: ${url ? "the one at DATABASE_URL" : "embedded Postgres, in memory"}`);
const { db, close } = await openDatabase(url);
await migrate(db);

const newUser = (name: string) => ({ name, owner_id: crypto.randomUUID(), token: crypto.randomUUID() });
const [ada, bob] = [newUser("Ada"), newUser("Bob")];
const app = createApp(db, model, new Map([ada, bob].map((user) => [user.token, user])));
const server = createServer(app.listener).listen(Number(flags.port), "127.0.0.1");
await once(server, "listening");
const base = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

await tour(base, ada, bob);

if (flags.serve) {
  console.log(`\nServing until Ctrl+C. Try:\n  curl -H "Authorization: Bearer ${ada.token}" ${base}/notes`);
} else {
  server.close();
  await close();
  console.log("\nDone. To keep it serving: npm run demo -- --serve");
}
