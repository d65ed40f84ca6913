// `tsc` on one agent with 500 tools and their handlers: generated, and written for the AI SDK with zod.
import { join } from "node:path";
import { median, report, target } from "./harness.js";
import { af, createProject, node, repository } from "./project.js";

const tools = Array.from({ length: 500 }, (_, n) => n);
const each = (write) => tools.map(write).join("\n");

// Each tool has a field of its own name, since a checker works out identical types only once.
const handler = (n) => `async (args) => args.id${n}.trim() + args.count.toFixed() + args.lines[0]?.sku.trim()`;

const afTool = (n) => `.tool tool${n}
.param id${n} The order.
.param count int
.param rush bool
.param kind enum(small, large, other${n})
.param note?
.param lines[].sku
.param lines[].weight${n} float
Does thing ${n}.
`;

const zodTool = (n) => `const tool${n} = tool({
  description: "Does thing ${n}.",
  inputSchema: z.object({
    id${n}: z.string().describe("The order."),
    count: z.int(),
    rush: z.boolean(),
    kind: z.enum(["small", "large", "other${n}"]),
    note: z.string().optional(),
    lines: z.array(z.object({ sku: z.string(), weight${n}: z.number() })),
  }),
  execute: ${handler(n)},
});`;

const compilerOptions = { strict: true, target: "es2023", module: "nodenext", skipLibCheck: true, noEmit: true };
const project = (files) => createProject({ "tsconfig.json": JSON.stringify({ compilerOptions }), ...files });

const projects = {
  agentflow: project({
    "main.af": `.title Support\nHelp.\n\n${each(afTool)}\n.agent support\n.tools ${tools.map((n) => `tool${n}`).join(" ")}\n`,
    "app.ts": `import type { Model } from "agentflow";
      import { SupportAgent } from "./main_af.js";
      declare const model: Model;
      const agent = new SupportAgent({ model, tools: { ${each((n) => `tool${n}: ${handler(n)},`)} } });
      export const text: string = (await agent.run("Hi")).text;`,
  }),
  "AI SDK, zod": project({
    "app.ts": `import { generateText, tool, type LanguageModel } from "ai";
      import { z } from "zod";
      declare const model: LanguageModel;
      ${each(zodTool)}
      const tools = { ${each((n) => `tool${n},`)} };
      export const text: string = (await generateText({ model, tools, instructions: "Help.", prompt: "Hi" })).text;`,
  }),
  "empty project": project({ "app.ts": "export {};" }),
};
node([af, "gen"], projects.agentflow);

/** The checker's own account of its run. It throws on a type error. */
function check(root) {
  const output = node([join(repository, "node_modules/typescript/bin/tsc"), "--extendedDiagnostics"], root);
  return { ms: /Total time:\s+([\d.]+)s/.exec(output)[1] * 1000, MB: /Memory used:\s+(\d+)K/.exec(output)[1] / 1000 };
}

const rounds = Array.from({ length: 3 }, () => Object.values(projects).map(check));
for (const [measure, unit] of [
  ["time", "ms"],
  ["memory", "MB"],
]) {
  const medians = Object.keys(projects).map((name, index) => [name, median(rounds.map((round) => round[index][unit]))]);
  const figures = report(`tsc ${measure} on 500 tools`, Object.fromEntries(medians), unit);
  target("the AI SDK with zod over ours", figures["AI SDK, zod"] / figures.agentflow, { atLeast: 3 });
}
