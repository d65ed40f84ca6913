import type { Attributes, Context as TraceContext, Span, Tracer } from "@opentelemetry/api";
import { AgentError, type RunInfo, type Wrap } from "../agent/index.ts";
import { loadApi } from "./api.ts";
import { inputAttributes, modelAttributes, outputAttributes } from "./attributes.ts";
import { requestAttributes, responseAttributes, usageAttributes } from "./attributes.ts";
import { recordedResult } from "./content.ts";

export interface TracingOptions<Context = unknown> {
  /** By default, the global provider's tracer named `agentflow`. */
  tracer?: Tracer | undefined;
  /** Records prompts, messages, tool arguments, results and error messages, which may be private. Default false. */
  recordContent?: boolean | undefined;
  /** More attributes for each span of a run, such as `gen_ai.conversation.id`. */
  attributes?: ((run: RunInfo<Context>) => Attributes) | undefined;
}

interface Operation {
  name: "invoke_agent" | "chat" | "execute_tool";
  /** The agent, model or tool. */
  subject: string | undefined;
  attributes: Attributes;
}

/** Spans for each run, model call and tool call. Give it to an agent or a run as `wrap`. */
export function tracing<Context = unknown>(options: TracingOptions<Context> = {}): Wrap<Context> {
  const { recordContent = false } = options;
  const runContexts = new WeakMap<RunInfo<Context>, TraceContext>();
  const recordsContent = (span: Span) => recordContent && span.isRecording();

  async function inSpan<Result>(run: RunInfo<Context>, operation: Operation, work: (span: Span) => Promise<Result>) {
    const { context, trace, SpanKind } = await loadApi();
    const tracer = options.tracer ?? trace.getTracer("agentflow");
    const { name, subject } = operation;
    const attributes = { "gen_ai.operation.name": name, ...operation.attributes, ...options.attributes?.(run) };
    const kind = name === "chat" ? SpanKind.CLIENT : SpanKind.INTERNAL;
    // Without a context manager nothing is ever active, and a run's spans must still nest.
    const parent = trace.getActiveSpan() ? context.active() : (runContexts.get(run) ?? context.active());
    const span = tracer.startSpan(subject ? `${name} ${subject}` : name, { kind, attributes }, parent);
    const inside = trace.setSpan(parent, span);
    if (name === "invoke_agent") runContexts.set(run, inside);
    try {
      return await context.with(inside, () => work(span));
    } catch (error) {
      if (error instanceof AgentError) span.setAttributes(usageAttributes(error.usage));
      // An error's message can quote the conversation.
      await markFailed(span, typeOf(error), recordContent && error instanceof Error ? error.message : undefined);
      throw error;
    } finally {
      span.end();
    }
  }

  return {
    run(run, next) {
      const attributes = { "gen_ai.agent.name": run.agent, ...modelAttributes(run.model) };
      return inSpan(run, { name: "invoke_agent", subject: run.agent, attributes }, async (span) => {
        const result = await next();
        span.setAttributes({ ...usageAttributes(result.usage), "agentflow.run.status": result.status });
        return result;
      });
    },

    modelCall(request, run, next) {
      const attributes = { ...modelAttributes(run.model), ...requestAttributes(request) };
      return inSpan(run, { name: "chat", subject: run.model.id, attributes }, async (span) => {
        if (recordsContent(span)) span.setAttributes(inputAttributes(request));
        const response = await next();
        // The loop has the better words for a response that breaks the contract.
        if (response?.message?.content == null) return response;
        span.setAttributes(responseAttributes(response));
        if (recordsContent(span)) span.setAttributes(outputAttributes(response));
        return response;
      });
    },

    toolCall(call, run, next) {
      // A name that the model made up is content, and would give spans endless names.
      const tool = run.tools.find(({ name }) => name === call.name);
      const attributes = {
        "gen_ai.tool.name": tool?.name ?? "unknown",
        "gen_ai.tool.description": tool?.description,
        "gen_ai.tool.type": "function",
        "gen_ai.tool.call.id": call.id,
        "agentflow.tool.call_id": call.callId,
      };
      return inSpan(run, { name: "execute_tool", subject: tool?.name, attributes }, async (span) => {
        if (recordsContent(span)) span.setAttribute("gen_ai.tool.call.arguments", call.arguments);
        const outcome = await next();
        const result = outcome && recordsContent(span) ? recordedResult(outcome.content) : undefined;
        if (outcome?.isError) await markFailed(span, "tool_error", result);
        else span.setAttributes({ "gen_ai.tool.call.result": result });
        return outcome;
      });
    },
  };
}

function typeOf(error: unknown): string {
  if (error instanceof AgentError) return error.code;
  return error instanceof Error ? error.name : "_OTHER";
}

async function markFailed(span: Span, type: string, message: string | undefined): Promise<void> {
  const { SpanStatusCode } = await loadApi();
  span.setAttribute("error.type", type);
  span.setStatus({ code: SpanStatusCode.ERROR, message: message ?? type });
}
