export { scriptedModel } from "./scripted-model.ts";
export type { ScriptedCall, ScriptedModel, ScriptedReply, ScriptedTurn } from "./scripted-model.ts";
