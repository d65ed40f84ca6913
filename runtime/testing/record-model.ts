import type { Model } from "../agent/index.ts";
import { isSame, recordedReply, recordedRequest } from "./recorded-messages.ts";
import { recordingFormat, writeRecording, type RecordedConversation } from "./recording.ts";

export interface RecordingModel extends Model {
  /** Writes the calls so far, for `replayModel`. */
  save(file: string): void;
}

/** Passes calls on to a model, and keeps each request and reply. */
export function recordModel(model: Model): RecordingModel {
  const { provider, id, capabilities } = model;
  const conversations: RecordedConversation[] = [];
  return {
    provider,
    id,
    capabilities,
    countTokens: model.countTokens?.bind(model),
    async generate(request) {
      const { setup, settings, messages } = recordedRequest(request);
      const response = await model.generate(request);
      let conversation = conversations.find(({ turns, ...own }) => {
        const earlier = turns.flatMap(({ sent, reply }) => [...sent, reply]);
        return isSame([own, earlier], [setup, messages.slice(0, earlier.length)]);
      });
      if (!conversation) conversations.push((conversation = { ...setup, turns: [] }));
      const sent = messages.slice(conversation.turns.reduce((count, turn) => count + turn.sent.length + 1, 0));
      const { message, stopReason, usage } = response;
      conversation.turns.push({ sent, ...settings, reply: recordedReply(message), stopReason, usage });
      return response;
    },
    save: (file) =>
      writeRecording(file, { format: recordingFormat, model: { provider, id, capabilities }, conversations }),
  };
}
