// Prints the spans of a run. It runs offline, on a scripted model, and exports to memory.
//   npx tsx examples/tracing/main.ts
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { Agent, tool } from "agentflow";
import { tracing } from "agentflow/otel";
import { scriptedModel } from "agentflow/testing";

const exporter = new InMemorySpanExporter();
const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });

const agent = new Agent({
  name: "support",
  model: scriptedModel([{ calls: [{ name: "opening_hours" }] }, "We are open until five."]),
  tools: [tool({ name: "opening_hours", description: "Gives today's opening hours.", run: () => "9:00 to 17:00" })],
  wrap: tracing({ tracer: provider.getTracer("example") }),
});

await agent.run("When do you close?");
await provider.forceFlush();

const spans = exporter.getFinishedSpans();
for (const root of spans.filter((span) => !span.parentSpanContext)) {
  console.log(root.name);
  for (const span of spans) {
    if (span.parentSpanContext?.spanId === root.spanContext().spanId) console.log(`  ${span.name}`);
  }
}
