export { aiSdkModel, type AiSdkModelOptions } from "./model.ts";
export { useChatProtocol } from "./use-chat.ts";
