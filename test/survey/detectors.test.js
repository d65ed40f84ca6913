import { beforeAll, describe, expect, test } from "vitest";
import { generate } from "../support/project.js";
import * as cases from "./cases.js";
import { prose, surveyFiles } from "./support.js";

const usage = "export const cost = (reply) => reply.usage.input_tokens;";
const files = {
  "app/api/todos/route.ts": `
    export async function GET() { const session = await auth(); return Response.json(await prisma.todo.findMany()); }
    export const DELETE = withUser(async (request) => {
      const todo = await findTodo(request.id);
      if (!todo) throw new NotFound();
      await removeTodo(todo.id);
    });`,
  "app/_lib/todos.ts": `
    export const findTodo = (id) => db.select().from(todos).where(eq(todos.id, id));
    export async function removeTodo(id) { await supabase.from("todos").delete().eq("id", id); }`,
  "billing/cost.ts": usage,
  "llm/cost.ts": usage,
  "required.cjs": `const Anthropic = require("@anthropic-ai/sdk");\n${usage.replace("export ", "")}`,
  "shared/schemas.ts": "export const Order = z.object({\n  id: z.string(),\n});",
  "shared/tools.ts": [
    `import { Order as Input } from "./schemas.ts";`,
    `const first = tool({`,
    `  description: "First",`,
    `  inputSchema: Input,`,
    `  execute: async () => {`,
    `    await one();`,
    `    await two();`,
    `  },`,
    `});`,
    `const second = tool({ description: "Second", inputSchema: Input });`,
  ].join("\n"),
  "nested.ts": [
    `while (true) {`,
    `  const system = "${prose}";`,
    `  const reply = await generateText({ system });`,
    `  messages.push(toolResults(reply.toolCalls));`,
    `}`,
  ].join("\n"),
};
const fileOf = (title) => `cases/${title.replace(/\W+/g, "")}.ts`;
for (const group of Object.values(cases)) {
  for (const [title, [code]] of Object.entries(group)) files[fileOf(title)] = code;
}

let survey;
beforeAll(async () => {
  survey = await surveyFiles(files);
});
const linesIn = (file) =>
  Object.fromEntries(
    survey.report.sites.filter((site) => site.file === file).map(({ name, kind, lines }) => [name || kind, lines]),
  );

describe.each(Object.entries(cases))("%s", (_, group) => {
  test.each(Object.entries(group))("%s", (title, [, expected]) => {
    expect(survey.sitesIn(fileOf(title))).toEqual(expected);
  });
});

test("every case parses", () => {
  expect(survey.report.skipped).toEqual([]);
});

test("follows Next.js handlers into query functions in other files", () => {
  expect(survey.sitesIn("app/api/todos/route.ts")).toEqual(["single-query GET", "read-check-write DELETE"]);
});

test("counts gateway code only beside a model SDK or in a gateway's folder", () => {
  expect(["billing/cost.ts", "llm/cost.ts", "required.cjs"].map(survey.sitesIn)).toEqual([
    [],
    ["usage cost"],
    ["usage cost"],
  ]);
});

test("counts a shared schema's lines once, and leaves out a tool's implementation", () => {
  expect(linesIn("shared/tools.ts")).toEqual({ first: 6, second: 4 });
});

test("gives a line to the smaller of two sites", () => {
  expect(linesIn("nested.ts")).toEqual({ system: 1, "tool-loop": 4 });
});

test("reports af's own output as generated, and knows its query functions", async () => {
  const project = await generate({
    "agentflow.json": { sql: { schema: "schema.sql", queries: "queries" } },
    "schema.sql": "create table todos (id int primary key);",
    "queries/todos.sql": "-- name: ListTodos :many\nselect id from todos;\n",
    "support.af": `.title System\n${prose}\n`,
    "server.ts": `app.get("/todos", async (req, res) => res.json(await listTodos(db)));\n`,
  });
  const { code, sites } = JSON.parse((await project.af("survey", "--json")).stdout);
  const generatedLines = ["support_af.ts", "queries/todos_sql.ts"].map(project.read).join("").split("\n").length - 1;
  expect(code).toMatchObject({
    handWritten: { files: 1, lines: 1 },
    af: { files: 1, lines: 2 },
    generatedByAf: { files: 2, lines: generatedLines },
  });
  expect(sites).toEqual([{ kind: "single-query", name: "GET /todos", file: "server.ts", line: 1, lines: 1 }]);
}, 60_000);
