export { onAbort } from "./abort.ts";
export { Agent, type AsToolOptions, type Runnable } from "./agent.ts";
export { schemaInstruction } from "./answer.ts";
export { AgentError, type AgentErrorDetails, type ErrorCode } from "./errors.ts";
export { stripReasoning } from "./history.ts";
export {
  combineHooks,
  type Awaitable,
  type Hooks,
  type RunInfo,
  type Step,
  type ToolOutcome,
  type Wrap,
} from "./hooks.ts";
export * from "./message.ts";
export * from "./model.ts";
export type { AgentOptions, DeclaredAgentOptions, RunArgument, RunOptions, RunSettings, RunValues } from "./options.ts";
export { isRejection } from "./rejection.ts";
export type { AgentEvent, DoneResult, PartialOutput, PausedResult, RunResult } from "./result.ts";
export { toolSet } from "./setup.ts";
export { closeConversation, pendingCalls, stateFormat } from "./state.ts";
export type { CallState, Decisions, PendingCall, RunState, ToolCall } from "./state.ts";
export { maxDepth, subagentDefinition, type SubagentArgs } from "./subagent.ts";
export { cacheable, type PromptValues, type SystemPart, type SystemPrompt } from "./system.ts";
export * from "./usage.ts";
