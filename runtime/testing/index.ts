export { scriptedModel } from "./scripted-model.ts";
export type { ScriptedCall, ScriptedModel, ScriptedReply, ScriptedTurn } from "./scripted-model.ts";
export type { BackendReply, ModelBackend } from "./model-backend.ts";
export { modelConformance } from "./model-conformance.ts";
export { threadConformance } from "./thread-conformance.ts";
export { recordModel, type RecordingModel } from "./record-model.ts";
export { replayModel } from "./replay-model.ts";
export { redact } from "./redact.ts";
