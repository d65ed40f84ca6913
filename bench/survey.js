// `af survey`, from start to exit, beside a process that only parses the same files.
import { join } from "node:path";
import { compare, target } from "./harness.js";
import { af, createProject, node, repository } from "./project.js";

const linesPerFile = 200;
const sitesPerFile = 4;

const sites = (id) => `import OpenAI from "openai";
export const systemPrompt = \`${"Answer from the order history alone, and say so when it does not tell.\n".repeat(4)}\`;
export const lookUp = tool({
  description: "Finds an order",
  inputSchema: z.object({ id: z.string() }),
});
app.get("/orders/${id}", async (req, res) => {
  const { rows } = await pool.query("select * from orders where id = $1", [req.params.id]);
  res.json(rows);
});
export async function answer(messages: Message[]) {
  while (true) {
    const { message } = (await client.chat.completions.create({ model, messages })).choices[0];
    if (!message.tool_calls) return message;
    for (const call of message.tool_calls) messages.push({ role: "tool", content: await run(call) });
  }
}
`;

const ordinary = (id) => `/** The price of an order's open lines. */
export function totalOf${id}(order: Order, rate: number): Money {
  const open = order.lines.filter((line) => line.state === "open");
  let cents = 0;
  for (const { price, quantity } of open) {
    cents += price * quantity;
  }
  return { cents: Math.round(cents * rate), currency: order.currency };
}

`;

function fileText(id) {
  const lines = [sites(id), ...Array.from({ length: 17 }, (_, index) => ordinary(`${id}_${index}`))].join("");
  return lines + "\n".repeat(linesPerFile - (lines.split("\n").length - 1));
}

const parseOnly = `
  import { readdirSync, readFileSync } from "node:fs";
  import { parseSync } from "oxc-parser";
  let lines = 0;
  for (const name of readdirSync(process.argv[1])) {
    const text = readFileSync(process.argv[1] + "/" + name, "utf8");
    if (parseSync(name, text, { astType: "js" }).program.body.length > 0) lines += text.split("\\n").length - 1;
  }
  console.log(lines);`;

for (const lines of [2_000, 200_000]) {
  const files = Array.from({ length: lines / linesPerFile }, (_, id) => [`src/module-${id}.ts`, fileText(id)]);
  const folder = join(createProject(Object.fromEntries(files)), "src");
  const contenders = {
    agentflow() {
      const report = JSON.parse(node([af, "survey", folder, "--json"], repository));
      if (report.sites.length !== files.length * sitesPerFile) throw new Error(`found ${report.sites.length} sites`);
      return report.code.handWritten.lines;
    },
    "parsing alone": () => Number(node(["--input-type=module", "--eval", parseOnly, folder], repository)),
  };
  const times = await compare(`af survey, ${lines} lines`, contenders, { unit: "s", rounds: 3, roundMs: 0 });
  if (lines === 200_000) target("seconds", times.agentflow, { atMost: 3 });
}
