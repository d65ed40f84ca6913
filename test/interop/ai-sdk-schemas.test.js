import { MockLanguageModelV4 } from "ai/test";
import { expect, test } from "vitest";
import { generate } from "../support/project.js";

const project = await generate(
  {
    "agentflow.json": { zod: true },
    "shop.af": `.tool book
.param boxes int(1..3)
.param tries int = 2
.param note?

.type part
.field name
.field parts []type(part)

.output claim
.field cause enum(lost, late)
.field item? type(part)
`,
    "main.ts": `import { generateText, Output, tool, type LanguageModel } from "ai";
import { bookTool, claimSchema } from "./shop_af.js";
import { BookArgsSchema } from "./shop_zod_af.js";

export async function call(model: LanguageModel) {
  const own = tool({ description: bookTool.description, inputSchema: bookTool.input, execute: async (args) => args.boxes * args.tries });
  const zod = tool({ inputSchema: BookArgsSchema, execute: async (args) => args.boxes * args.tries });
  // @ts-expect-error The arguments are typed.
  tool({ inputSchema: bookTool.input, execute: async (args) => args.crates });
  return (await generateText({ model, prompt: "Book it.", tools: { own, zod } })).content;
}

export async function extract(model: LanguageModel): Promise<"lost" | "late"> {
  return (await generateText({ model, prompt: "Read it.", output: Output.object({ schema: claimSchema }) })).output.cause;
}
`,
  },
  { packages: ["ai", "zod"] },
);
const { call, extract } = project.load("main.ts");

function modelSaying(...content) {
  const usage = { inputTokens: {}, outputTokens: {} };
  return new MockLanguageModelV4({ doGenerate: { content, usage, warnings: [], finishReason: { unified: "stop" } } });
}

test("generated schemas type the AI SDK's tools and outputs", async () => {
  expect((await project.tsc()).output).toBe("");
});

test.each(["own", "zod"])(
  "a tool's %s schema is shown to the model, fills defaults and refuses bad calls",
  async (toolName) => {
    const calls = ['{"boxes":3,"note":null}', '{"boxes":4}'];
    const model = modelSaying(
      ...calls.map((input, index) => ({ type: "tool-call", toolCallId: `c${index}`, toolName, input })),
    );
    const parts = await call(model);
    expect(parts.find(({ type }) => type === "tool-result")).toMatchObject({ toolCallId: "c0", output: 6 });
    expect(parts.find(({ type }) => type === "tool-error")).toMatchObject({ toolCallId: "c1" });
    expect(model.doGenerateCalls[0].tools.find(({ name }) => name === toolName).inputSchema).toMatchObject({
      required: ["boxes"],
      properties: { boxes: { type: "integer", minimum: 1, maximum: 3 } },
    });
  },
);

test("an output's schema asks for its JSON and checks the answer", async () => {
  const model = modelSaying({ type: "text", text: '{"cause":"late","item":{"name":"lamp","parts":[]}}' });
  expect(await extract(model)).toBe("late");
  expect(model.doGenerateCalls[0].responseFormat.schema.required).toEqual(["cause", "item"]);
  await expect(extract(modelSaying({ type: "text", text: '{"cause":"wet","item":null}' }))).rejects.toThrow(
    "did not match",
  );
});
