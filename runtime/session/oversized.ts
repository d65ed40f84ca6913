// A stored tool result that the provider refuses, for its size or its media, would fail every later send.
import { AgentError, partsOf, textOf } from "../agent/index.ts";
import type { ErrorCode, Hooks, Message, ModelRequest, ModelResponse, ToolResultPart } from "../agent/index.ts";
import { estimateTokens } from "../compact/index.ts";

/** The most characters of one result that the model is shown, after each refusal in turn. */
const limits = [100_000, 20_000, 4_000];

/** Providers answer a request or an image of too many bytes as they do any bad request. */
const refusals: ErrorCode[] = ["context_length_exceeded", "invalid_request_error"];

/** Hooks for one send, which shorten long results in its requests only, and only once the model cannot take them. */
export function oversizedResults(): Hooks {
  let limit = Infinity;
  /** Subagents inherit `wrap`, and their requests are not the session's. */
  let own: ModelRequest | undefined;

  /** False when no limit is left that would change the request. */
  function lowerLimit(request: ModelRequest): boolean {
    const sizes = request.messages.flatMap(({ role, content }) => (role === "tool" ? content.map(sizeOf) : []));
    const lower = limits.find((chars) => chars < limit && sizes.some((size) => size > chars));
    if (lower) request.messages = shortened(request.messages, (limit = lower));
    return lower !== undefined;
  }

  function untilTaken(request: ModelRequest, call: () => Promise<ModelResponse>): Promise<ModelResponse> {
    return call().catch((error: unknown) => {
      const isRefusal = error instanceof AgentError && refusals.includes(error.code);
      if (isRefusal && lowerLimit(request)) return untilTaken(request, call);
      throw error;
    });
  }

  return {
    async beforeModelCall(request, { model }) {
      own = request;
      if (limit < Infinity) request.messages = shortened(request.messages, limit);
      // `preflight` would end the run before the provider could refuse. A token has at least one character.
      const window = model.capabilities?.maxContextTokens;
      if (!window || !model.countTokens || estimateTokens(request.messages) * 4 < window) return;
      const count = () => model.countTokens!(request).catch(() => 0);
      while ((await count()) > window) if (!lowerLimit(request)) return;
    },
    wrap: { modelCall: (request, _, next) => (request === own ? untilTaken(request, next) : next()) },
  };
}

/** Media weighs enough to go at the last limit, and at the first when it has megabytes. */
function sizeOf({ content }: ToolResultPart): number {
  let size = 0;
  for (const part of partsOf(content)) {
    if (part.type === "text") size += part.text.length;
    else size += limits.at(-1)! + 1 + (part.source.type === "url" ? part.source.url : part.source.data).length / 20;
  }
  return size;
}

function shortened(messages: readonly Message[], limit: number): Message[] {
  const cut = (result: ToolResultPart): ToolResultPart => {
    if (sizeOf(result) <= limit) return result;
    const head = textOf(result)
      .slice(0, limit)
      .replace(/[\ud800-\udbff]$/, "");
    return { ...result, content: `${head}\n[The rest of this result is too large to show you. Ask for less of it.]` };
  };
  return messages.map((message) =>
    message.role === "tool" ? { ...message, content: message.content.map(cut) } : message,
  );
}
