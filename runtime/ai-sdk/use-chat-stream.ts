// A run's client events as the chunks of the AI SDK's UI message stream. They say no more than those events do.
import type { ClientResult, StreamEvent } from "../http/index.ts";
import { waiting, type ShownCall } from "./use-chat-request.ts";

type Chunk = { type: string; [member: string]: unknown };

export class UiStream {
  /** Client events name a tool and not a call, so a result finishes the earliest open call of its name. */
  #open: ShownCall[];
  #chunks: Chunk[] = [{ type: "start" }];
  #textId: string | undefined;
  /** A step is one turn of the model, with the results of its calls. */
  #step: "none" | "open" | "answered" = "none";

  constructor(unfinished: ShownCall[]) {
    this.#open = unfinished;
  }

  chunksOf(event: StreamEvent): Chunk[] {
    if (event.type !== "text") this.#endText();
    switch (event.type) {
      case "text":
        this.#write(event.text);
        break;
      case "tool_called":
        this.#beginStep();
        this.#open.push(this.#show(event.name));
        break;
      case "tool_returned":
        this.#returned(event.name, event.failed);
        break;
      case "answer_rejected":
        // An agent with an output has shown nothing of that turn.
        if (this.#step === "open") this.#chunks.push({ type: "reset-step" });
        break;
      case "done":
        this.#finish(event);
        break;
      case "error":
        for (const call of this.#open) if (!call.approvalId) this.#close(call, true);
        this.#chunks.push({ type: "error", errorText: event.body });
    }
    return this.#chunks.splice(0);
  }

  #beginStep(): void {
    if (this.#step === "open") return;
    if (this.#step === "answered") this.#chunks.push({ type: "finish-step" });
    this.#chunks.push({ type: "start-step" });
    this.#step = "open";
  }

  #write(delta: string): void {
    if (this.#textId === undefined) {
      this.#beginStep();
      this.#textId = crypto.randomUUID();
      this.#chunks.push({ type: "text-start", id: this.#textId });
    }
    this.#chunks.push({ type: "text-delta", id: this.#textId, delta });
  }

  #endText(): void {
    if (this.#textId !== undefined) this.#chunks.push({ type: "text-end", id: this.#textId });
    this.#textId = undefined;
  }

  #show(name: string): ShownCall {
    const call = { id: crypto.randomUUID(), name };
    this.#setInput(call, {});
    return call;
  }

  /** `providerExecuted` tells the page that the call is not one for it to run. */
  #setInput({ id: toolCallId, name: toolName }: ShownCall, input: unknown): void {
    this.#chunks.push({ type: "tool-input-available", toolCallId, toolName, input, providerExecuted: true });
  }

  #take(fits: (call: ShownCall) => boolean): ShownCall | undefined {
    const index = this.#open.findIndex(fits);
    return index < 0 ? undefined : this.#open.splice(index, 1)[0];
  }

  #returned(name: string, failed: boolean): void {
    const isUndecided = (call: ShownCall) => call.approvalId !== undefined && call.approved === undefined;
    const denied = failed ? this.#take((call) => call.name === name && call.approved === false) : undefined;
    const call = denied ?? this.#take((open) => open.name === name && open.approved !== false && !isUndecided(open));
    this.#close(call ?? this.#show(name), failed);
    if (this.#step === "open") this.#step = "answered";
  }

  #close({ id: toolCallId, approved }: ShownCall, failed: boolean): void {
    if (approved === false) this.#chunks.push({ type: "tool-output-denied", toolCallId });
    else if (failed) this.#chunks.push({ type: "tool-output-error", toolCallId, errorText: "the tool failed" });
    else this.#chunks.push({ type: "tool-output-available", toolCallId, output: null });
  }

  #finish(result: ClientResult): void {
    const pending = "pending" in result ? result.pending : [];
    for (const { callId, name, details } of pending) {
      const call =
        this.#take(({ approvalId }) => approvalId === callId) ??
        this.#take((open) => open.name === name && !open.approvalId) ??
        this.#show(name);
      if (call.approvalId && call.approved === undefined) continue;
      if (details !== undefined) this.#setInput(call, details);
      this.#chunks.push({ type: "tool-approval-request", toolCallId: call.id, approvalId: callId });
    }
    // What is left is a subagent that has paused, or a subagent's call, whose result is not reported.
    for (const call of this.#open) {
      if (call.approvalId || pending.length === 0) this.#close(call, false);
      else this.#chunks.push({ type: "tool-output-available", toolCallId: call.id, output: waiting });
    }
    if ("output" in result) this.#chunks.push({ type: "data-output", data: result.output });
    if (this.#step !== "none") this.#chunks.push({ type: "finish-step" });
    const finishReason = pending.length > 0 ? "tool-calls" : "stop";
    this.#chunks.push({ type: "finish", finishReason, messageMetadata: { usage: result.usage } });
  }
}
