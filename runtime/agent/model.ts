import type { Described } from "../tool/index.ts";
import type { AssistantMessage, Message } from "./message.ts";
import type { Usage } from "./usage.ts";

/** A language model. Only `generate` is required. */
export interface Model {
  generate(request: ModelRequest): Promise<ModelResponse>;
  /** Who serves the model, such as `anthropic`, for errors and traces. */
  readonly provider?: string | undefined;
  /** The provider's name for the model. */
  readonly id?: string | undefined;
  readonly capabilities?: Capabilities | undefined;
  /** The size of a request's prompt, in tokens. */
  countTokens?: ((request: ModelRequest) => Promise<number>) | undefined;
}

/** What a model can do. A member that is left out is unknown, and is not checked. */
export interface Capabilities {
  streaming?: boolean | undefined;
  tools?: boolean | undefined;
  parallelToolCalls?: boolean | undefined;
  forcedToolChoice?: boolean | undefined;
  structuredOutput?: boolean | undefined;
  images?: boolean | undefined;
  documents?: boolean | undefined;
  thinking?: boolean | undefined;
  promptCaching?: boolean | undefined;
  /** Whether operator notes have a role of their own, or are sent as user text. */
  systemNotes?: boolean | undefined;
  maxContextTokens?: number | undefined;
  maxOutputTokens?: number | undefined;
}

export interface SystemBlock {
  text: string;
  /** Asks the provider to cache the prompt up to the end of this block. */
  cache?: boolean | undefined;
}

export type ToolChoice = "auto" | "none" | "required" | { name: string };

export type Thinking = "off" | "adaptive" | { effort: "low" | "medium" | "high" } | { budgetTokens: number };

export interface ModelRequest {
  /** Read in order, with nothing between them. */
  system: readonly SystemBlock[];
  /** The loop's own list, which grows after the call returns. Copy it to keep it. */
  messages: readonly Message[];
  tools: readonly Described[];
  toolChoice?: ToolChoice | undefined;
  /** The JSON that the final answer must be. */
  output?: Described | undefined;
  maxTokens?: number | undefined;
  thinking?: Thinking | undefined;
  metadata?: Readonly<Record<string, string>> | undefined;
  /** The run's `context`, for wrappers such as `meter`. It is never sent to a provider. */
  context?: unknown;
  signal?: AbortSignal | undefined;
  /** Present when someone is listening. A model that never calls it streams as one burst. */
  onDelta?: ((delta: Delta) => void) | undefined;
}

export type Delta =
  | { type: "text"; text: string }
  | { type: "thinking"; text: string }
  | { type: "tool_call_start"; id: string; name: string }
  | { type: "tool_call_delta"; id: string; text: string };

export type StopReason = "end_turn" | "tool_use" | "max_tokens" | "refusal" | "content_filter" | "unknown";

export interface ModelResponse {
  message: AssistantMessage;
  /** By default `tool_use` when the message has calls, and otherwise `end_turn`. */
  stopReason?: StopReason | undefined;
  usage?: Partial<Usage> | undefined;
  id?: string | undefined;
  model?: string | undefined;
  /** The provider's own response object. */
  raw?: unknown;
}
