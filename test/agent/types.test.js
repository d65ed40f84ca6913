import { expect, test } from "vitest";
import { createProject } from "../support/project.js";

// A class in the form that `af gen` writes.
const declared = `
import { Agent, subagentDefinition, type DeclaredAgentOptions } from "agentflow/agent";
import { implement, type OutputDefinition, type ToolDefinition, type ToolImplementation } from "agentflow/tool";

export interface Triage { kind: "order" | "refund"; lines: { sku: string }[] }
declare const triageSchema: OutputDefinition<Triage>;
declare const lookupOrderTool: ToolDefinition<{ order_id: string }>;
const trackerTool = subagentDefinition("tracker", "Tracks parcels.");

export interface SupportAgentTools<Context = undefined> {
  lookupOrder: ToolImplementation<{ order_id: string }, Context>;
  tracker: ToolImplementation<{ task: string }, Context>;
}

export class SupportAgent<Context = undefined> extends Agent<Context, { shop: string }, Triage> {
  constructor(options: DeclaredAgentOptions<Context, Triage> & { tools: SupportAgentTools<Context> }) {
    super({
      ...options,
      name: "support",
      description: "Supports.",
      system: ({ input }) => [{ text: input.shop, cache: true }],
      user: ({ input }) => input.shop,
      output: triageSchema,
      maxTurns: options.maxTurns ?? 6,
      maxToolCalls: options.maxToolCalls ?? 4,
      tools: [
        implement(lookupOrderTool, options.tools.lookupOrder, options.tools),
        implement(trackerTool, options.tools.tracker, options.tools),
        ...(options.extraTools ?? []),
      ],
    });
  }
}

export class TrackerAgent<Context = undefined> extends Agent<Context, { hint?: string }, undefined> {
  constructor(options: DeclaredAgentOptions<Context, undefined>) {
    super({ ...options, name: "tracker", system: ({ input }) => input.hint ?? "", tools: options.extraTools ?? [] });
  }
}
`;

const use = `
import { Agent, cacheable, tool, toolSet, type Model, type Runnable, type ToolContext } from "agentflow";
import { z } from "zod";
import { SupportAgent, TrackerAgent, type Triage } from "./declared.js";

declare const model: Model;
interface Caller { id: string }
const context: Caller = { id: "u1" };
const input = { shop: "Acme" };

const tracker = new TrackerAgent({ model, check: (text) => (text.length > 9 ? "shorter" : undefined) });
await tracker.run("Hi");
await tracker.run({ input: { hint: "x" }, message: "Hi" });

const free = tool({ name: "free", description: "", input: z.object({ n: z.number() }), run: ({ n }) => n + 1 });
const owned = tool({ name: "owned", description: "", run: (_, ctx: ToolContext<Caller>) => ctx.context.id });
const support = new SupportAgent<Caller>({
  model,
  tools: { lookupOrder: (args, ctx) => args.order_id + ctx.context.id, tracker: tracker.asTool() },
  extraTools: [free, owned],
  check: (output, run) => (output.kind === "refund" ? run.context.id : undefined),
});
support satisfies Runnable<Caller, { shop: string }, Triage>;

const result = await support.run({ input, context, onEvent: (_, run) => run.context.id });
result.output satisfies Triage;
if (result.status === "paused") await support.run({ input, context, state: result.state, decisions: { a: { approved: true } } });

for await (const event of support.stream({ input, context })) {
  if (event.type !== "partial_output") continue;
  event.output.lines?.[0]?.sku satisfies string | undefined;
  event.output.kind satisfies "order" | "refund" | undefined;
  // @ts-expect-error it may not have arrived
  event.output.lines.length;
}

// @ts-expect-error no context
await support.run({ input });
// @ts-expect-error no input
await support.run({ context });
// @ts-expect-error a prompt variable is missing
await support.run({ input: {}, context });
// @ts-expect-error more than a message is needed
await support.run("Hi");
// @ts-expect-error the subagent needs its input
support.asTool();
// @ts-expect-error the subagent needs a context that this parent lacks
new SupportAgent<undefined>({ model, tools: { lookupOrder: () => "", tracker: support.asTool({ input }) } });
// @ts-expect-error a wrong handler
new SupportAgent({ model, tools: { lookupOrder: (args: { id: number }) => args.id, tracker: () => "" } });

await new Agent({ model }).run("Hi");
await new Agent({ model, system: ["a", cacheable("b"), () => "c"], tools: [free, tracker.asTool()] }).run("Hi");
await new Agent({ model, tools: [tool({ name: "a", description: "", input: z.object({}), run: () => 1 })] }).run("Hi");

const mixed = new Agent({ model, tools: [free, owned, support.asTool({ input })], system: ({ context }) => context.id });
await mixed.run({ message: "Hi", context });
// @ts-expect-error one of its tools needs a context
await mixed.run("Hi");
// @ts-expect-error and so does one in a set
await new Agent({ model, tools: toolSet([free], owned) }).run("Hi");

const plain = new Agent({ model, tools: [free] });
plain satisfies Agent;
plain satisfies Runnable;
// @ts-expect-error it needs a context
mixed satisfies Agent;

declare function contextOf<Context, Input, Output>(agent: Runnable<Context, Input, Output>): [Context, Input, Output];
contextOf(support) satisfies [Caller, { shop: string }, Triage];

const counter = new Agent({ model, output: z.object({ n: z.number() }), check: ({ n }) => (n < 0 ? "no" : undefined) });
(await counter.run("Hi")).output?.n satisfies number | undefined;
`;

test("the types ask for exactly the input and context that an agent needs", async () => {
  const project = createProject({ "declared.ts": declared, "use.ts": use }, { packages: ["zod"] });
  expect(await project.tsc()).toMatchObject({ code: 0, output: "" });
});
