// What the server and its page say to each other.
import type { Usage } from "agentflow/agent";
import type { Json, JsonSchema } from "agentflow/tool";

export type Values = { [name: string]: Json };

export interface Outline {
  name: string;
  /** Grows with each compilation, and across restarts. */
  revision: number;
  items: Item[];
  problems: Problem[];
  /** Why the project could not be read at all. The items are then those from before. */
  failure?: string | undefined;
  models: string[];
  role: string;
}

export interface Problem {
  severity: "error" | "warning";
  code: string;
  message: string;
  hint: string;
  file: string;
  line: number;
  /** As the terminal shows it, with its source line. */
  excerpt: string;
  /** The item in whose section it lies. */
  item: string | undefined;
}

export interface Item {
  id: string;
  kind: "agent" | "prompt" | "tool" | "output" | "route";
  name: string;
  description: string;
  facts: string[];
  file: string;
  line: number;
  source: string;
  /** The values that it takes, and those that its first test gives. */
  input: JsonSchema;
  sample: Values;
  /** Present when it runs on behalf of someone. Items of one `scope` share their caller. */
  caller?: { scope: string; schema: JsonSchema; sample: Values };
  /** Whether a tool has code to run. */
  isRunnable?: boolean;
  agent?: { hasUserPrompt: boolean; fingerprint: string };
}

/** A run of a rendered prompt, which a variable gave if it names one. */
export interface Piece {
  text: string;
  variable?: string;
}

export interface RenderedPrompt {
  label: string;
  pieces: Piece[];
  tokens: number;
}

export interface ProviderSchema {
  provider: string;
  text: string;
  /** Whether `text` says why the provider cannot take it. */
  isRefused: boolean;
}

/** What a tool or a route answered. */
export interface Trial {
  label: string;
  status: string;
  isError: boolean;
  body: string;
  /** The exception that a model or a client would not be shown. */
  cause: string | undefined;
  ms: number | undefined;
}

export interface TurnEntry {
  kind: "turn";
  agent: string;
  text: string;
  thinking: string;
  ended?: { turn: number; ms: number; usage: Partial<Usage> };
}

export interface CallEntry {
  kind: "call";
  callId: string;
  name: string;
  args: string;
  status: "running" | "needs approval" | "needs a result" | "done" | "failed" | "denied" | "stopped";
  result?: string;
  cause?: string;
  ms?: number;
}

export type Entry =
  | TurnEntry
  | CallEntry
  | { kind: "message"; text: string }
  | { kind: "rejected" | "failure"; text: string }
  | { kind: "total"; turns: number; ms: number; usage: Usage };

/** A change to a chat's timeline. */
export type Update = { index: number } & ({ entry: Entry } | { append: "text" | "thinking"; text: string });

/** What each `POST /api/<name>` answers. `requests.ts` has what it takes. */
export interface Answers {
  render: RenderedPrompt[];
  schemas: ProviderSchema[];
  /** `start` is where the item's own code begins. */
  code: { file: string; text: string; start: number };
  call: Trial;
  request: Trial;
  reset: null;
  start: { chat: string; fingerprint: string };
  answer: null;
  save: { file: string; recording: string; text: string };
}
