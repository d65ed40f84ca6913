// The notes app, driven by the official MCP client: npx tsx examples/notes-mcp/main.ts
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { combine, type HttpRequest } from "agentflow/http";
import { McpHandler } from "agentflow/mcp";
import { implement } from "agentflow/tool";
import { createApp, type User } from "../notes/app.ts";
import { AssistantAgent, AssistantSqlTools, findNotesTool, removeNoteTool } from "../notes/assistant_af.ts";
import { migrate, openDatabase } from "../notes/database.ts";
import { offlineModel } from "../notes/model.ts";
import { NotesClient } from "../notes/notes_client_af.ts";

console.log("The model is scripted and the database is in memory, so this runs offline.\n");
const { db, close } = await openDatabase(undefined);
await migrate(db);

const users = new Map(["Ada", "Bob"].map((name) => [`${name}-token`, { name, owner_id: crypto.randomUUID() }]));
const sql = new AssistantSqlTools<User>({ db, caller: (ctx) => ctx.context });
const assistant = new AssistantAgent<User>({ model: offlineModel, tools: sql });

const mcp = new McpHandler<User>({
  name: "notes",
  auth: ({ headers }: HttpRequest) => users.get(headers.get("authorization")?.replace("Bearer ", "") ?? ""),
  tools: ({ name }) => [
    implement(findNotesTool, sql.findNotes),
    implement(removeNoteTool, sql.removeNote),
    assistant.asTool({ input: { name } }),
  ],
});

const server = createServer(combine(createApp(db, offlineModel, users), mcp).listener).listen(0, "127.0.0.1");
await once(server, "listening");
const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const headersOf = (name: string) => ({ authorization: `Bearer ${name}-token` });

const note = await new NotesClient({ baseUrl, headers: headersOf("Ada") }).createNote({ body: "Buy oat milk" });
console.log(`Ada saved note ${note.id} with the typed fetch client.`);

for (const name of ["Ada", "Bob"]) {
  const client = new Client({ name: "example", version: "1.0.0" });
  const requestInit = { headers: headersOf(name) };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", baseUrl), { requestInit }));
  const { tools } = await client.listTools();
  console.log(`\n${name} is offered ${tools.map((tool) => tool.name).join(", ")}`);

  for (const call of [
    { name: "find_notes", arguments: { text: "milk" } },
    { name: "assistant", arguments: { task: "What did I write about milk?" } },
    // It has `.approve`, and this server was given no `approve`.
    { name: "remove_note", arguments: { id: note.id } },
  ]) {
    const [result] = (await client.callTool(call)).content;
    console.log(`${name}, ${call.name}: ${result?.type === "text" ? result.text : ""}`);
  }
  await client.close();
}

server.close();
await close();
