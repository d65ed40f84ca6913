import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { afBinary, createProject } from "../support/project.js";
import { eras, outcomeOf, startServer } from "./support.js";

const project = createProject({
  "agentflow.json": { sql: { schema: "schema.sql" } },
  "schema.sql": "CREATE TABLE notes (id int PRIMARY KEY, owner_id text NOT NULL, body text NOT NULL);",
  "db/seed.sql": "INSERT INTO notes VALUES (1, '7', 'mine'), (2, '8', 'theirs');",
  "notes.af": `.tool list_notes
.auth owner_id
Lists the caller's notes.
.sql :many
SELECT body FROM notes WHERE owner_id = @owner_id

.tool remove_note
.auth owner_id
.approve
.sql :execrows
DELETE FROM notes WHERE id = @id AND owner_id = @owner_id

.tool send_mail
Has no SQL, so it is not served.
`,
});
const serve = [afBinary, "mcp", "--caller", "owner_id=7", "--throwaway", "--seed", "db/seed.sql"];

async function connect(transport, era) {
  const client = new Client({ name: "client", version: "1" }, eras[era]);
  onTestFinished(() => client.close());
  await client.connect(transport);
  return Object.assign(client, { call: (name, args) => outcomeOf(client.callTool({ name, arguments: args })) });
}

test("af mcp serves SQL tools on stdio as one caller, and writes no TypeScript", async () => {
  const client = await connect(
    new StdioClientTransport({ command: process.execPath, args: serve, cwd: project.root, stderr: "ignore" }),
    2025,
  );
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["list_notes", "remove_note"]);
  expect(JSON.stringify(tools)).not.toContain("owner_id");
  expect(await client.call("list_notes", { owner_id: "8" })).toContain("owner_id: unknown property");
  expect(await client.call("remove_note", { id: 1 })).toContain("error: This call was denied");
  expect(await client.call("list_notes")).toBe('[{"body":"mine"}]');
  expect(project.exists("notes_af.ts")).toBe(false);
});

test("with --port it serves HTTP to whoever has its token, and --approve lets a tool run", async () => {
  const args = [...serve, "--port", "0", "--approve", "remove_note"];
  const options = { cwd: project.root, env: { ...process.env, AF_MCP_TOKEN: "" } };
  const [, url, authorization] = await startServer(process.execPath, args, /(http:\S+),.*(Bearer \S+)\n/, options);
  expect((await fetch(url, { method: "POST", headers: { authorization: "Bearer wrong" } })).status).toBe(401);
  const client = await connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization } } }),
    2026,
  );
  expect(await client.call("remove_note", { id: 2 })).toBe("error: not found");
  expect(await client.call("remove_note", { id: 1 })).toBe('{"rows_affected":1}');
  expect(await client.call("list_notes")).toBe("[]");
});

test("it ends with its input, having printed nothing but the protocol", async () => {
  expect(await project.af(...serve.slice(1))).toMatchObject({ code: 0, stdout: "" });
});

test("it says what is wrong before it serves", async () => {
  const failure = async (...args) => {
    const { code, stdout, stderr } = await project.af("mcp", ...args);
    expect([code, stdout]).toEqual([1, ""]);
    return stderr;
  };
  expect(await failure()).toContain("pass --caller owner_id=VALUE");
  expect(await failure("--approve", "remove_not")).toContain("remove_note");
  expect(await failure("--caller", "owner_id=7")).toContain("pass --database URL, or --throwaway");
  expect(await failure("--caller", "owner_id=7", "--throwaway", "--seed", "missing.sql")).toContain("missing.sql");
  project.write({ "plain/tools.af": ".tool ping\nPings.", "broken/tools.af": ".tool ping\n.parm x" });
  expect(await failure("plain")).toContain("no tool with .sql");
  expect(await failure("broken")).toContain("broken/tools.af:2");
});
