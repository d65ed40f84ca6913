// Names are those of the OpenTelemetry GenAI semantic conventions, v0.1.0.
import type { Attributes } from "@opentelemetry/api";
import { toolCallsOf } from "../agent/index.ts";
import type { Model, ModelRequest, ModelResponse, StopReason, Usage } from "../agent/index.ts";
import { recordedMessage } from "./content.ts";

const finishReasons: Record<StopReason, string> = {
  end_turn: "stop",
  tool_use: "tool_call",
  max_tokens: "length",
  refusal: "content_filter",
  content_filter: "content_filter",
  unknown: "unknown",
};

function finishReasonOf({ stopReason, message }: ModelResponse): string {
  return finishReasons[stopReason ?? (toolCallsOf(message).length > 0 ? "tool_use" : "end_turn")];
}

export function modelAttributes({ provider = "unknown", id }: Model): Attributes {
  return { "gen_ai.provider.name": provider === "gemini" ? "gcp.gemini" : provider, "gen_ai.request.model": id };
}

export function requestAttributes({ maxTokens, output, onDelta }: ModelRequest): Attributes {
  return {
    "gen_ai.request.max_tokens": maxTokens,
    "gen_ai.request.stream": onDelta && true,
    "gen_ai.output.type": output && "json",
  };
}

export function responseAttributes(response: ModelResponse): Attributes {
  return {
    "gen_ai.response.id": response.id,
    "gen_ai.response.model": response.model,
    "gen_ai.response.finish_reasons": [finishReasonOf(response)],
    ...usageAttributes(response.usage),
  };
}

export function usageAttributes(usage: Partial<Usage> = {}): Attributes {
  return {
    "gen_ai.usage.input_tokens": usage.inputTokens,
    "gen_ai.usage.output_tokens": usage.outputTokens,
    "gen_ai.usage.cache_read.input_tokens": usage.cacheReadTokens,
    "gen_ai.usage.cache_write.input_tokens": usage.cacheWriteTokens,
  };
}

export function inputAttributes({ system, messages }: ModelRequest): Attributes {
  const instructions = system.map(({ text }) => ({ type: "text", content: text }));
  return {
    "gen_ai.system_instructions": instructions.length > 0 ? JSON.stringify(instructions) : undefined,
    "gen_ai.input.messages": JSON.stringify(messages.map(recordedMessage)),
  };
}

export function outputAttributes(response: ModelResponse): Attributes {
  const message = { ...recordedMessage(response.message), finish_reason: finishReasonOf(response) };
  return { "gen_ai.output.messages": JSON.stringify([message]) };
}
