// The loop's own cost for each turn: an instant model, five tools of six fields, two calls a turn.
import { Agent, defineTool, implement, tool } from "agentflow";
import { generateText, isStepCount, jsonSchema } from "ai";
import { z } from "zod";
import { compare, target } from "./harness.js";
import { peerFinish, peerModel, usage } from "./instant-models.js";

const names = ["find", "price", "stock", "ship", "note"];
const text = JSON.stringify({ id: "A-1", city: "Oslo", note: "late", count: 3, weight: 1.5, rush: true });
const input = z.strictObject({
  id: z.string(),
  city: z.string(),
  note: z.string(),
  count: z.int(),
  weight: z.number(),
  rush: z.boolean(),
});
const schema = z.toJSONSchema(input);

/** The check that `af gen` compiles. The peer's best configuration and the floor use it too. */
const guard = (args) =>
  typeof args?.id === "string" &&
  typeof args.city === "string" &&
  typeof args.note === "string" &&
  Number.isSafeInteger(args.count) &&
  Number.isFinite(args.weight) &&
  typeof args.rush === "boolean" &&
  Object.keys(args).length === 6;

let counted = 0;
async function run(args) {
  counted += args.count;
  return "shipped";
}

async function evidenceOf(work) {
  counted = 0;
  return { answer: await work(), counted };
}

/** Gives the two calls of each turn but the last, which has none. */
function script(turns) {
  let turn = 0;
  return () => {
    turn = (turn + 1) % turns;
    return turn === 0 ? [] : [0, 1].map((index) => ({ id: `c${turn}_${index}`, name: names[(turn + index) % 5] }));
  };
}

function ourModel(turns) {
  const nextCalls = script(turns);
  return {
    async generate() {
      const calls = nextCalls().map(({ id, name }) => ({ type: "tool_call", id, name, arguments: text }));
      return { message: { role: "assistant", content: calls.length > 0 ? calls : "Done." }, usage };
    },
  };
}

function ours(turns, tools) {
  const agent = new Agent({ model: ourModel(turns), system: "You ship orders.", tools, maxTurns: turns + 1 });
  return () => evidenceOf(async () => (await agent.run("Ship it.")).text);
}

function peer(turns, inputSchema) {
  const nextCalls = script(turns);
  const model = peerModel({
    async doGenerate() {
      const calls = nextCalls().map(({ id, name }) => ({
        type: "tool-call",
        toolCallId: id,
        toolName: name,
        input: text,
      }));
      const content = calls.length > 0 ? calls : [{ type: "text", text: "Done." }];
      return { content, warnings: [], ...peerFinish(calls.length > 0 ? "tool-calls" : "stop") };
    },
  });
  const tools = Object.fromEntries(names.map((name) => [name, { description: name, inputSchema, execute: run }]));
  const options = {
    model,
    tools,
    instructions: "You ship orders.",
    prompt: "Ship it.",
    stopWhen: isStepCount(turns + 1),
  };
  return () => evidenceOf(async () => (await generateText({ ...options, maxRetries: 0 })).text);
}

function floor(turns) {
  const model = ourModel(turns);
  async function answer({ id, name, arguments: json }) {
    const args = JSON.parse(json);
    return { type: "tool_result", id, name, content: guard(args) ? await run(args) : "invalid" };
  }
  return () =>
    evidenceOf(async () => {
      const messages = [{ role: "user", content: "Ship it." }];
      for (;;) {
        const { message } = await model.generate({ messages });
        if (typeof message.content === "string") return message.content;
        messages.push(message, { role: "tool", content: await Promise.all(message.content.map(answer)) });
      }
    });
}

const compiledTools = names.map((name) => implement(defineTool({ name, description: name, schema, guard }), run));
const zodTools = names.map((name) => tool({ name, description: name, input, run }));
const validate = (value) => (guard(value) ? { success: true, value } : { success: false, error: new Error("invalid") });

const perTurn = {};
for (const turns of [10, 200]) {
  const times = await compare(
    `Loop overhead for each turn, ${turns} turns`,
    {
      agentflow: ours(turns, compiledTools),
      "agentflow, zod": ours(turns, zodTools),
      "AI SDK, JSON Schema": peer(turns, jsonSchema(schema, { validate })),
      "AI SDK, zod": peer(turns, input),
      floor: floor(turns),
    },
    { per: turns },
  );
  const best = Math.min(times["AI SDK, JSON Schema"], times["AI SDK, zod"]);
  target("the AI SDK's best over ours", best / times.agentflow, { atLeast: 10 });
  perTurn[turns] = times.agentflow;
}
target("a turn at 200 turns over one at 10", perTurn[200] / perTurn[10], { atMost: 1.5 });
