// The file that holds a model's recorded replies, and what it was asked each time.
import { AgentError, type Model, type ModelRequest, type ModelResponse } from "../agent/index.ts";
import type { Described } from "../tool/index.ts";
import type { RecordedMessage } from "./recorded-messages.ts";

export const recordingFormat = 1;

export interface Recording {
  format: typeof recordingFormat;
  model: Pick<Model, "provider" | "id" | "capabilities">;
  /** One for the agent, and one for each run of a subagent. */
  conversations: RecordedConversation[];
}

/** The part of a request that stays the same through a conversation. */
export interface RecordedSetup {
  /** Line by line, so that a change reads well in a diff. */
  system: string[];
  tools: Described[];
  output?: Described;
}

export interface RecordedConversation extends RecordedSetup {
  turns: RecordedTurn[];
}

export interface RecordedTurn
  extends Pick<ModelRequest, "toolChoice" | "maxTokens" | "thinking">, Pick<ModelResponse, "stopReason" | "usage"> {
  /** The messages since the previous reply. */
  sent: RecordedMessage[];
  reply: RecordedMessage;
}

/** Not an import, so that `scriptedModel` still loads where there are no files. */
const fileSystem = () => process.getBuiltinModule("node:fs");

export function readRecording(file: string): Recording {
  let recording: Recording;
  try {
    recording = JSON.parse(
      fileSystem()
        .readFileSync(file, "utf8")
        .replace(/^\uFEFF/, ""),
    );
  } catch (cause) {
    const isMissing = (cause as NodeJS.ErrnoException).code === "ENOENT";
    throw recordingError(isMissing ? `there is no recording at ${file}` : `${file} cannot be read: ${cause}`);
  }
  if (typeof recording?.format === "number" && recording.format !== recordingFormat) {
    throw recordingError(`${file} has format ${recording.format}, and this agentflow reads format ${recordingFormat}`);
  }
  if (!isRecording(recording)) throw recordingError(`${file} is not a recording`);
  return recording;
}

function isRecording(recording: Recording | null): boolean {
  const all = <Item>(items: Item[] | undefined, test: (item: Item) => unknown) =>
    Array.isArray(items) && items.every((item) => item && test(item));
  const isConversation = ({ system, tools, turns }: RecordedConversation) =>
    Array.isArray(system) && all(tools, ({ name }) => name) && all(turns, isTurn);
  const isTurn = ({ sent, reply }: RecordedTurn) => all(sent, ({ role }) => role) && reply?.role === "assistant";
  return (
    recording?.format === recordingFormat && Boolean(recording.model) && all(recording.conversations, isConversation)
  );
}

export function writeRecording(file: string, recording: Recording): void {
  const { mkdirSync, writeFileSync, renameSync } = fileSystem();
  const temporary = `${file}.${process.pid}.tmp`;
  mkdirSync(process.getBuiltinModule("node:path").dirname(file), { recursive: true });
  writeFileSync(temporary, `${JSON.stringify(recording, null, 2)}\n`);
  renameSync(temporary, file);
}

export function recordingError(message: string): AgentError {
  return new AgentError("invalid_request_error", message, { provider: "recording" });
}
