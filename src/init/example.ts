// The files that `af init` starts a project with.

export const exampleSource = `.title Support
You answer questions for the customers of <!shop>. Be brief.
Look an order up before you say anything about it.

.tool lookup_order
.param order_id The order's number, such as A-1042.

Finds an order and its delivery status.

.agent support
.maxturns 5
`;

/** It has no top-level await, since the project may be CommonJS. */
export function exampleProgram(generated: string): string {
  return `import { ToolError } from "agentflow";
import { scriptedModel } from "agentflow/testing";
import { SupportAgent } from "${generated}";

// This model plays a script, so it needs no network or key. For a real one, install @anthropic-ai/sdk,
// set ANTHROPIC_API_KEY and use \`anthropic()\` from "agentflow/anthropic".
const model = scriptedModel([
  { calls: [{ name: "lookup_order", args: { order_id: "A-1042" } }] },
  "Order A-1042 has shipped and arrives on Friday.",
]);

const orders = new Map([["A-1042", { status: "shipped", arrives: "Friday" }]]);

const agent = new SupportAgent({
  model,
  tools: {
    lookupOrder({ order_id }) {
      const order = orders.get(order_id);
      if (!order) throw new ToolError(\`there is no order \${order_id}\`);
      return order;
    },
  },
});

async function main() {
  if (model.provider === "scripted") console.log("This runs offline, on a scripted model.\\n");
  const message = "Where is order A-1042?";
  console.log(\`> \${message}\`);
  for await (const event of agent.stream({ input: { shop: "Acme" }, message })) {
    if (event.type === "tool_result") console.log(\`[\${event.name}]\`, event.content);
    if (event.type === "text") process.stdout.write(event.text);
  }
  console.log();
}

void main();
`;
}

export function scriptsFor(exampleFolder: string) {
  return { agent: `tsx ${exampleFolder}/main.ts`, "af:gen": "af gen", "af:check": "af check" };
}

export const tsconfig = {
  compilerOptions: {
    target: "es2023",
    module: "nodenext",
    types: ["node"],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
  },
  include: ["src"],
};

export const gitignore = "node_modules\n.env\n";
