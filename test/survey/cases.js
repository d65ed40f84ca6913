// Each case is a file, its code, and the sites in it. Cases are surveyed together, as one codebase.
import { prose } from "./support.js";

const sdk = `import OpenAI from "openai";\n`;
const ask = "await client.chat.completions.create({ model, messages })";
const jsonSchema = `{ type: "object", properties: { id: { type: "string" } } }`;

export const tools = {
  "finds the tool entries of OpenAI, Anthropic and Gemini": [
    `const a = { type: "function", function: { name: "a", description: "A", parameters: ${jsonSchema} } };
     const b = { name: "b", description: "B", input_schema: ${jsonSchema} } as const;
     const c = { name: "c", description: "C", parameters: { type: Type.OBJECT, properties: {} } };`,
    ["tool a", "tool b", "tool c"],
  ],
  "finds AI SDK tools, named by their keys": [
    `const tools = { weather: tool({ description: "W", inputSchema: z.object({}), execute: async () => 1 }) };`,
    ["tool weather"],
  ],
  "finds LangChain's three forms": [
    `const a = tool(async () => 1, { name: "a", description: "A", schema: z.object({}) });
     const b = new DynamicStructuredTool({ name: "b", description: "B", schema: z.object({}), func });
     class Search extends StructuredTool { name = "search"; schema = z.object({}); }`,
    ["tool a", "tool b", "tool Search"],
  ],
  "finds MCP's two forms": [
    `server.tool("a", "A", { schema: z.string() }, async () => 1);
     server.registerTool("b", { description: "B", inputSchema: { id: z.string() } }, async () => 1);`,
    ["tool a", "tool b"],
  ],
  "passes over converters, API descriptions and plain validation": [
    `const sent = tools.map((t) => ({ name: t.name, description: t.description, input_schema: t.schema }));
     const tagger = (schema) => ({ name: "tag", description: "Tags", parameters: schema });
     const remote = { name: prefix + found.name, description: "Remote", input_schema: ${jsonSchema} };
     const step = defineStep({ method: "tap", description: "Taps", inputSchema: z.object({}) });
     const parameter = { name: "id", in: "path", description: "Id", schema: ${jsonSchema} };
     const command = { name: "run", description: "Runs", parameters: [{ name: "file" }] };
     const form = z.object({ responseFormat: z.string(), model: z.string() });`,
    [],
  ],
};

export const outputs = {
  "finds the output schemas of each SDK": [
    `function a() { return generateObject({ model, schema: z.object({}) }); }
     function b() { return llm.withStructuredOutput(z.object({})); }
     function c() { return { response_format: { type: "json_schema", json_schema: { name: "c", schema: ${jsonSchema} } } }; }
     function d() { return { responseMimeType: "application/json", responseSchema: ${jsonSchema} }; }
     function e() { return generateText({ model, output: Output.object({ schema: z.object({}) }) }); }
     function f() { return agent.generate(prompt, { output: z.object({}) }); }`,
    ["output a", "output b", "output c", "output d", "output e", "output f"],
  ],
  "counts a schema once however often it is used": [
    `const Triage = z.object({});
     zodResponseFormat(Triage, "triage");
     generateObject({ model, schema: Triage });`,
    ["output Triage"],
  ],
  "passes over a schema that is only handed on": [
    `export const run = (schema) => generateObject({ model, schema });`,
    [],
  ],
};

export const prompts = {
  "finds long prompts by name, role and wording, each once": [
    `const systemPrompt = \`${prose} \${urgent ? "${prose}" : ""}\`;
     const message = { role: "system", content: "${prose}" + "${prose}" };
     const text = ["You are a support agent for a shop.", "${prose}"].join("\\n");
     function buildPrompt() { return dedent\`${prose}\`; }`,
    ["prompt systemPrompt", "prompt content", "prompt text", "prompt buildPrompt"],
  ],
  "passes over short prompts, other prose and data": [
    `const prompt = "You are a helpful assistant.";
     const terms = "${prose}";
     const promptIcon = "${"iVBORw0KGgo".repeat(30)}";`,
    [],
  ],
};

export const handlers = {
  "finds single queries in Express, Fastify and Hono": [
    `app.get("/a", auth, asyncHandler(async (req, res) => res.json((await pool.query("SELECT 1 FROM a")).rows)));
     fastify.route({ method: "POST", url: "/b", handler: async (request) => db.insert(b).values(request.body).returning() });
     app.delete("/c", async (c) => { await c.env.DB.prepare("delete from c where id = ?").bind(1).run(); return c.body(null); });
     app.get("/d", async (c) => c.json(await sql\`select * from d\`));
     exports.list = (req, res) => { const text = "SELECT * FROM e"; db.query(text, (error, rows) => res.json(rows)); };`,
    [
      "single-query GET /a",
      "single-query POST /b",
      "single-query DELETE /c",
      "single-query GET /d",
      "single-query list",
    ],
  ],
  "finds a read, a check and a write": [
    `router.put("/todos/:id", async (req, res) => {
       const todo = await db.selectFrom("todos").selectAll().executeTakeFirst();
       if (todo.owner !== req.user.id) return res.status(403).end();
       res.json(await db.updateTable("todos").set(req.body).execute());
     });`,
    ["read-check-write PUT /todos/:id"],
  ],
  "passes over handlers that do more than a route can": [
    `app.post("/mail", async (req, res) => { await pool.query("insert into a values (1)"); await sendMail(); res.end(); });
     app.post("/each", async (req, res) => { for (const x of req.body) await pool.query("insert into a values (1)"); });
     app.get("/page", async (req, res) => res.render("page", await pool.query("select 1")));
     app.put("/blind", async (req, res) => { await pool.query("select 1"); await pool.query("update a set b = 1"); });
     app.use(async (req, res, next) => { if (!(await pool.query("select 1"))) return res.send(); next(); });`,
    [],
  ],
};

export const loops = {
  "finds a tool loop, and not the chat loop around it": [
    `async function chat() {
       while (true) {
         messages.push(await terminal.question("> "));
         for (;;) {
           const { tool_calls } = (${ask}).choices[0].message;
           if (!tool_calls) break;
           for (const call of tool_calls) messages.push({ role: "tool", tool_call_id: call.id });
         }
       }
     }`,
    ["tool-loop chat"],
  ],
  "finds tool loops that recurse or call a step": [
    `async function again() { const reply = ${ask}; if (reply.tool_calls) { messages.push({ role: "tool" }); return again(); } }
     async function step() { const reply = ${ask}; return reply.tool_calls.map(() => ({ role: "tool" })); }
     async function run() { while (await step()) turns++; }`,
    ["tool-loop again", "tool-loop run"],
  ],
  "tells asking again for a valid answer from retrying after an error": [
    `${sdk}async function valid() {
       for (let attempt = 0; attempt < 3; attempt++) { const parsed = Triage.safeParse(${ask}); if (parsed.success) return parsed; }
     }
     async function patient() {
       for (let attempt = 0; attempt < 3; attempt++) { try { return ${ask}; } catch { await sleep(100); } }
     }
     const helped = () => pRetry(async () => ${ask});`,
    ["retry-until-valid valid", "retry patient", "retry helped"],
  ],
  "finds fallbacks": [
    `${sdk}async function caught() { try { return ${ask}; } catch { return anthropic.messages.create({ model }); } }
     async function listed() { for (const model of models) { try { return ${ask}; } catch {} } }
     const declared = () => llm.withFallbacks([other]);
     const lenient = () => parser.withFallbacks([other]);`,
    ["fallback caught", "fallback listed", "fallback declared"],
  ],
  "counts a function's token-usage reads as one site": [
    `${sdk}function cost(reply) { return reply.usage?.prompt_tokens + reply.usage?.completion_tokens; }
     function reset(total) { total.usage.input_tokens = 0; }`,
    ["usage cost"],
  ],
  "passes over batches and other clients' loops": [
    `${sdk}async function batch() { for (const item of items) { try { ${ask}; } catch { await sleep(1); } } }
     async function download() { for (let attempt = 0; ; attempt++) { try { return await fetch(url); } catch {} } }`,
    [],
  ],
};
