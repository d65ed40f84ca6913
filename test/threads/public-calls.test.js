// A generated agent, from a bare run to a worker, as a user's own TypeScript calls it.
import { expect, onTestFinished, test } from "vitest";
import { generate } from "../support/project.js";
import { startProvider } from "../support/providers/index.js";

const support = `.title Support Prompt
You help the customers of <!shop>.

.tool lookup_order
Finds an order.
.param order_id The order.

.agent support
.tools lookup_order
`;

const main = `
import { Agent, tool } from "agentflow";
import { anthropic } from "agentflow/anthropic";
import { embeddedPostgres, transaction } from "agentflow/sql";
import { runThread } from "agentflow/thread";
import { postgresThreads } from "agentflow/thread-pg";
import { startWorker } from "agentflow/worker";
import { z } from "zod";
import { SupportAgent } from "./support_af.js";

export async function main(options: { model: string; apiKey: string; baseURL: string }) {
  const model = anthropic(options);
  const agent = new SupportAgent<{ user: string }>({
    model,
    tools: { lookupOrder: async (args, ctx) => ({ id: args.order_id, user: ctx.context.user }) },
  });
  const [input, context, signal] = [{ shop: "Acme" }, { user: "ada" }, new AbortController().signal];
  const said = [(await agent.run({ input, message: "Late.", context, signal })).text];
  for await (const event of agent.stream({ input, context, message: "Hi" })) {
    if (event.type === "done") said.push(event.result.text);
  }
  const now = tool({ name: "now", description: "The time.", input: z.object({}), run: () => "noon" });
  said.push((await new Agent({ model, system: "Help.", tools: [now] }).run("Hi")).text);

  const db = await embeddedPostgres();
  const store = postgresThreads(db);
  await store.migrate();
  const [owner, metadata] = ["ada", { shop: "acme" }];
  const { id } = await store.createThread({ owner, agent: "support", metadata });
  await transaction(db, (tx) => store.send({ owner, thread: id, key: "1", content: "One", metadata, db: tx }));
  await runThread({ store, owner, thread: id, agent, input, context, signal, leaseMs: 5000 });

  await store.send({ owner, thread: id, key: "2", content: "Two" });
  const worker = await new Promise<{ stop(): Promise<void> }>((resolve) => {
    const started = startWorker({
      store,
      resolve({ thread }) {
        resolve(started);
        return { agent, input, context: { user: thread.owner } };
      },
    });
  });
  await worker.stop();
  const transcript = await store.transcript({ owner, thread: id });
  const { items } = await store.history({ owner, thread: id });
  await db.close();
  return { said, roles: transcript.map(({ role }) => role), history: items.map(({ content }) => content) };
}
`;

test("runs, streams, threads and workers type-check and work together", async () => {
  const project = await generate({ "support.af": support, "main.ts": main }, { packages: ["zod"] });
  expect((await project.tsc()).output).toBe("");
  const server = await startProvider("anthropic");
  onTestFinished(() => server.close());
  const lookup = { thinking: "Hm.", calls: [{ name: "lookup_order", args: { order_id: "A-1" } }] };
  server.reply(lookup, "Ran.", "Streamed.", "In code.", lookup, "First.", "Second.");
  expect(await project.load("main.ts").main(server.options)).toEqual({
    said: ["Ran.", "Streamed.", "In code."],
    roles: ["user", "assistant", "tool", "assistant", "user", "assistant"],
    history: ["One", "First.", "Two", "Second."],
  });
  expect(server.rejections).toEqual([]);
});
