// A stored tool result that the provider refuses, for its size or its media, would fail every later run.
import { AgentError, partsOf, textOf } from "../agent/index.ts";
import type { ErrorCode, Hooks, Message, ModelRequest, ModelResponse, ToolResultPart } from "../agent/index.ts";
import { resultsOf } from "./rewrite.ts";
import { estimateTokens } from "./size.ts";
import { cutPoint } from "./text.ts";

/** The most characters of one result that the model is shown, after each refusal in turn. */
const limits = [100_000, 20_000, 4_000];

/** Providers answer a request or an image of too many bytes as they do any bad request. */
const refusals: ErrorCode[] = ["context_length_exceeded", "invalid_request_error"];

/** Hooks for one run, which shorten long results in its requests only, and only once the model cannot take them. */
export function oversizedResults(): Hooks {
  let limit = Infinity;
  /** Subagents inherit `wrap`, and their requests are not the stored conversation. */
  let own: ModelRequest | undefined;

  /** The limits that are left and would change the request, highest first. */
  function lowerLimits({ messages }: ModelRequest): number[] {
    const largest = resultsOf(messages).reduce((most, result) => Math.max(most, sizeOf(result)), 0);
    return limits.filter((chars) => chars < limit && chars < largest);
  }

  function shorten(request: ModelRequest, chars: number): void {
    limit = chars;
    request.messages = shortened(request.messages, chars);
  }

  async function untilTaken(request: ModelRequest, call: () => Promise<ModelResponse>): Promise<ModelResponse> {
    const { onDelta } = request;
    let isHeard = false;
    if (onDelta) {
      request.onDelta = (delta) => {
        isHeard = true;
        onDelta(delta);
      };
    }
    for (;;) {
      try {
        return await call();
      } catch (error) {
        // A model that began to answer had taken the request, and its listener must not hear two beginnings.
        const isRefusal = error instanceof AgentError && refusals.includes(error.code) && !error.usage.outputTokens;
        const [lower] = isRefusal && !isHeard ? lowerLimits(request) : [];
        if (!lower) throw error;
        shorten(request, lower);
      }
    }
  }

  return {
    async beforeModelCall(request, { model }) {
      own = request;
      if (limit < Infinity) shorten(request, limit);
      // `preflight` would end the run before the provider could refuse. A token has at least one character.
      const window = model.capabilities?.maxContextTokens;
      if (!window || !model.countTokens || estimateTokens(request.messages) * 4 < window) return;
      for (const lower of lowerLimits(request)) {
        if ((await model.countTokens(request).catch(() => 0)) <= window) return;
        shorten(request, lower);
      }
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
    const text = textOf(result);
    const head = text.slice(0, cutPoint(text, 0, limit));
    return { ...result, content: `${head}\n[The rest of this result is too large to show you. Ask for less of it.]` };
  };
  return messages.map((message) =>
    message.role === "tool" ? { ...message, content: message.content.map(cut) } : message,
  );
}
