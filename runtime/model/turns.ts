// What an adapter is given to send, and what it hands back.
import type { AssistantPart, Capabilities, StopReason, SystemBlock, ToolCallPart } from "../agent/index.ts";
import type { ContentPart, Described, DocumentPart, ImagePart } from "../tool/index.ts";

/** Only strings, so that no store can reorder or round what a provider wants back exactly. */
export type NativeFields = Record<string, string>;

export interface WithNative {
  /** Comes back whenever the same model continues the conversation. */
  own?: NativeFields | undefined;
  /** Comes back only while the system prompt, the tools and the conversation so far are also unchanged. */
  signed?: NativeFields | undefined;
}

/** How a part's `native.data` keeps the two. */
export type NativeData = { api: string; own?: NativeFields; signed?: NativeFields; fingerprint?: number };

export type ReplyPart = AssistantPart & WithNative;

/** A finished response. */
export interface Reply {
  parts: ReplyPart[];
  /** Left out when the model ended its turn normally. */
  stopReason?: StopReason | undefined;
  /** The provider's words for why the reply is no answer. */
  detail?: string | null | undefined;
  id: string | undefined;
  model: string | undefined;
  raw: unknown;
}

export type SentCall = ToolCallPart & WithNative & { input: Record<string, unknown> };
export type SentPart = Exclude<ReplyPart, ToolCallPart> | SentCall;

export interface SentResult {
  call: SentCall;
  /** May be empty, unless `isError`. */
  content: ContentPart[];
  isError: boolean;
}

/** Everything between two assistant messages, in the order that it is sent. */
export interface UserTurn {
  role: "user";
  results: SentResult[];
  content: ContentPart[];
  /** Empty for a model with no role for notes: they are then in `content`. */
  notes: string[];
}

export interface AssistantTurn {
  role: "assistant";
  parts: SentPart[];
}

export type Turn = UserTurn | AssistantTurn;

/** A request's contents, made acceptable. Turns alternate, from a user's turn to a user's turn. */
export interface Prompt {
  /** Split only where a cache breakpoint is. */
  system: SystemBlock[];
  turns: Turn[];
  /** The output to ask for natively. Where that cannot be done, its schema is in `system` instead. */
  output: Described | undefined;
}

/** What the model that a prompt is for accepts. */
export interface Recipient {
  provider: string;
  /** The adapter's name. One provider can have several protocols, whose native data does not mix. */
  api: string;
  id: string;
  capabilities: Capabilities;
  /** Whether a call's id can be sent as it is. `isOwn` says that its part has `own` fields. */
  takesCallId(id: string, isOwn: boolean): boolean;
  /** By default, whatever `capabilities` allows. */
  takesMedia?(part: ImagePart | DocumentPart): boolean;
  /** False for a model that cannot have tools and native structured output in one request. */
  takesOutputWithTools?: boolean;
}
