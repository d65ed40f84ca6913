import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { createProject, generate, strictFlags } from "../support/project.js";
import { collect, outcomeOf, startServer } from "./support.js";

const { DENO, WORKERD } = process.env;

const files = {
  "tsconfig.json": { compilerOptions: { ...strictFlags, module: "nodenext", allowImportingTsExtensions: true } },
  "package.json": { type: "module", dependencies: { agentflow: "*" } },
  "agentflow.json": { client: true },
  "desk.af": `.title Desk
You work for <!company>.

.tool add
.param terms [2..]int

.output total
.field sum int
.field system

.agent desk
.returns total
.serve POST /desk
Adds numbers.
`,
  "worker.ts": `import { textOf, type Model } from "agentflow";
import { combine } from "agentflow/http";
import { McpHandler } from "agentflow/mcp";
import { DeskAgent, DeskAgentServer } from "./desk_af.ts";

const model: Model = {
  async generate({ system, messages }) {
    const last = messages.at(-1)!;
    if (last.role !== "tool") return { message: { role: "assistant", content: [{ type: "tool_call", id: "1", name: "add", arguments: textOf(last) }] } };
    return { message: { role: "assistant", content: JSON.stringify({ sum: Number(textOf(last.content[0]!)), system: system[0]!.text }) } };
  },
};
const agent = new DeskAgent({ model, tools: { add: ({ terms }) => terms.reduce((a, b) => a + b) } });
const input = { company: navigator.userAgent };
const { fetch } = combine(
  new DeskAgentServer({ agent, prepare: () => ({ input }) }),
  new McpHandler({ name: "desk", auth: () => ({}), tools: [agent.asTool({ input })] }),
);
export default { fetch };
`,
  "config.capnp": `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [(name = "main", worker = (modules = [(name = "worker", esModule = embed "worker.js")], compatibilityDate = "2025-01-01"))],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
);
`,
};

async function expectServed(project, port, runtime) {
  const baseUrl = `http://127.0.0.1:${port}`;
  const desk = new (project.load("desk_client_af.ts").DeskAgentClient)({ baseUrl });
  const message = '{"terms":[40,2]}';
  const output = { sum: 42, system: expect.stringContaining(`You work for ${runtime}`) };
  expect((await desk.send({ message })).output).toEqual(output);
  expect(await collect(desk.stream({ message }))).toMatchObject([
    { type: "tool_called" },
    { type: "tool_returned" },
    { type: "text" },
    { output },
  ]);
  await expect(desk.send({ message: " " })).rejects.toMatchObject({ status: 400 });

  const client = new Client({ name: "client", version: "1" });
  onTestFinished(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", baseUrl)));
  expect(JSON.parse(await outcomeOf(client.callTool({ name: "desk", arguments: { task: message } })))).toEqual(output);
}

test.runIf(DENO)("a generated agent is served by Deno, from its TypeScript", async () => {
  const project = await generate(files);
  const args = ["serve", "--allow-read", "--host=127.0.0.1", "--port=0", "worker.ts"];
  const env = { ...process.env, DENO_DIR: project.path(".deno"), DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" };
  const [, port] = await startServer(DENO, args, /127\.0\.0\.1:(\d+)\//, { cwd: project.root, env });
  await expectServed(project, port, "Deno");
});

async function startWorkerd(project) {
  const paths = { entryPoints: [project.path("worker.ts")], outfile: project.path("worker.js") };
  await build({ ...paths, bundle: true, format: "esm", conditions: ["workerd"] });
  const [, port] = await startServer(WORKERD, ["serve", "config.capnp", "--control-fd=1"], /"port":(\d+)\D/, {
    cwd: project.root,
  });
  return port;
}

test.runIf(WORKERD)("a transaction ends well under workerd's Node compatibility", async () => {
  const project = createProject({
    "worker.ts": `import { transaction } from "agentflow/sql";
const client = { query: ({ text }, done) => done(null, { rows: [], command: text }) };
export default { fetch: () => transaction(client, async () => "committed").catch(String).then((text) => new Response(text)) };
`,
    "config.capnp": files["config.capnp"].replace('"2025-01-01"', '$&, compatibilityFlags = ["nodejs_compat"]'),
  });
  expect(await (await fetch(`http://127.0.0.1:${await startWorkerd(project)}`)).text()).toBe("committed");
});

test.runIf(WORKERD)("a generated agent is served by workerd, with no Node compatibility", async () => {
  const project = await generate(files);
  await expectServed(project, await startWorkerd(project), "Cloudflare");
});
