import type { AgentError, Model, ModelResponse } from "../agent/index.ts";
import { isSame, mapStrings, messageOf, recordedRequest, type RecordedMessage } from "./recorded-messages.ts";
import { readRecording, recordingError, type RecordedConversation } from "./recording.ts";
import { describeDifference, type Asked } from "./request-difference.ts";
import { scriptedModel } from "./scripted-model.ts";

/** Gives the replies that `recordModel` saved. A request that differs from the recorded one fails, showing how. */
export function replayModel(file: string): Model {
  const { model, conversations } = readRecording(file);
  const playbacks = conversations.map((conversation) => new Playback(conversation));
  let failure: AgentError | undefined;

  const { generate } = scriptedModel((request) => {
    // A subagent's failure reaches its caller as a tool result, and must not be hidden by the one that this causes.
    if (failure) return failure;
    const asked = recordedRequest(request);
    const open = playbacks.filter((playback) => playback.expected);
    const match = open.find((playback) => isSame(masked(playback.expected!), masked(asked)));
    if (match) return match.play(asked);
    const recorded = open.map((playback) => masked(playback.expected!));
    return (failure = recordingError(describeDifference(file, recorded, masked(asked))));
  });
  return { ...model, generate };
}

/** UUIDs and timestamps, which a tool that really runs makes anew each time. */
const volatile =
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?/gi;

function masked(asked: Asked): Asked {
  const mask = (text: string) => text.replace(volatile, (value) => (value.includes(":") ? "<time>" : "<uuid>"));
  return {
    ...asked,
    messages: asked.messages.map((message) => (message.results ? mapStrings(message, mask) : message)),
  };
}

function volatileIn(messages: RecordedMessage[]): string[] {
  return messages.flatMap(({ results = [] }) => results.flatMap(({ text }) => text.match(volatile) ?? []));
}

/** A recorded conversation, and how far the replay has come in it. */
class Playback {
  readonly #conversation: RecordedConversation;
  /** For each volatile value that tools gave in the recording, the one that they gave in this run. */
  readonly #fresh = new Map<string, string>();
  #played: RecordedMessage[] = [];
  #next = 0;

  constructor(conversation: RecordedConversation) {
    this.#conversation = conversation;
  }

  /** The request that the next turn answers, if there is one. */
  get expected(): Asked | undefined {
    const { turns, ...setup } = this.#conversation;
    const turn = turns[this.#next];
    if (!turn) return undefined;
    const { sent, reply: _reply, stopReason: _stopReason, usage: _usage, ...settings } = turn;
    return { setup, settings, messages: [...this.#played, ...sent] };
  }

  /** The reply names this run's values, so that a later call finds the row that an earlier one made. */
  play({ messages }: Asked): ModelResponse {
    const { sent, reply, stopReason, usage } = this.#conversation.turns[this.#next++]!;
    const fresh = volatileIn(messages.slice(this.#played.length));
    for (const [index, value] of volatileIn(sent).entries()) this.#fresh.set(value, fresh[index] ?? value);
    const answer = mapStrings(reply, (text) => text.replace(volatile, (value) => this.#fresh.get(value) ?? value));
    this.#played = [...messages, answer];
    return { message: messageOf(answer), stopReason, usage };
  }
}
