export { scriptedModel } from "./scripted-model.ts";
export type { ScriptedCall, ScriptedModel, ScriptedReply, ScriptedTurn } from "./scripted-model.ts";
export { recordModel, type RecordingModel } from "./record-model.ts";
export { replayModel } from "./replay-model.ts";
export { redact } from "./redact.ts";
