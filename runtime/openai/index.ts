export { openaiChat, type OpenAIChatOptions } from "./chat.ts";
export { openaiResponses, type OpenAIResponsesOptions } from "./responses.ts";
