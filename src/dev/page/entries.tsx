/** @jsxImportSource preact */
// The steps of a chat's timeline.
import { useState } from "preact/hooks";
import type { CallEntry, Entry, TurnEntry } from "../protocol.ts";
import type { ChatState } from "./chat-state.ts";
import { Data, laidOut } from "./code.tsx";
import { submitOnShortcut, submitted } from "./forms.tsx";
import { Notice } from "./parts.tsx";
import { count, duration, joined, usageText } from "./words.ts";

export function Step({ entry, chat }: { entry: Entry; chat: ChatState }) {
  switch (entry.kind) {
    case "message":
      return <li class="message">{entry.text}</li>;
    case "turn":
      return <Turn {...entry} />;
    case "call":
      return <Call call={entry} chat={chat} />;
    case "rejected":
      return (
        <li class="step">
          <Notice tone="warn" text={`The answer was rejected: ${entry.text}`} />
        </li>
      );
    case "failure":
      return (
        <li class="step">
          <Notice text={entry.text} />
          <p class="help">This exchange is left out of the conversation.</p>
        </li>
      );
    case "total":
      return <li class="total">{joined(count(entry.turns, "turn"), duration(entry.ms), usageText(entry.usage))}</li>;
  }
}

function Turn({ agent, text, thinking, ended }: TurnEntry) {
  return (
    <li class="step turn">
      <header>
        <strong>{agent}</strong>
        {ended && <span>turn {ended.turn}</span>}
        {ended && <span class="detail">{joined(usageText(ended.usage), duration(ended.ms))}</span>}
      </header>
      {thinking && (
        <details class="thinking">
          <summary>Thinking</summary>
          <p class="text">{thinking}</p>
        </details>
      )}
      {text && (laidOut(text) === undefined ? <p class="text">{text}</p> : <Data text={text} />)}
    </li>
  );
}

const tones: Record<CallEntry["status"], string> = {
  running: "",
  stopped: "",
  done: "good",
  failed: "bad",
  denied: "bad",
  "needs approval": "warn",
  "needs a result": "warn",
};

function Call({ call, chat }: { call: CallEntry; chat: ChatState }) {
  const { name, args, status, result, cause, ms } = call;
  return (
    <li class={`step call ${tones[status]}`}>
      <div class="card">
        <header>
          <h2>{name}</h2>
          <span class={`badge ${tones[status]}`}>{status}</span>
          <span class="detail">{ms !== undefined && duration(ms)}</span>
        </header>
        <dl>
          <dt>Arguments</dt>
          <dd>
            <Data text={args} />
          </dd>
          {result !== undefined && (
            <>
              <dt>Result</dt>
              <dd tabIndex={result.length > 200 ? 0 : undefined}>
                <Data text={result} />
              </dd>
            </>
          )}
        </dl>
        <Notice tone="warn" text={cause && `The cause, which the model does not see: ${cause}`} />
        {status === "needs approval" && <Approval call={call} chat={chat} />}
        {status === "needs a result" && <ResultForm chat={chat} />}
      </div>
    </li>
  );
}

function Approval({ call, chat }: { call: CallEntry; chat: ChatState }) {
  const [reason, setReason] = useState("");
  function decide(approved: boolean): void {
    void chat.decide({ callId: call.callId, approved, reason: approved ? "" : reason.trim() });
    returnToComposer();
  }
  return (
    <div class="decide">
      <input
        aria-label="Reason for denying"
        placeholder="Reason, if you deny it"
        value={reason}
        onInput={({ currentTarget }) => setReason(currentTarget.value)}
      />
      <button disabled={chat.isBusy} onClick={() => decide(false)}>
        Deny
      </button>
      <button class="primary" disabled={chat.isBusy} onClick={() => decide(true)}>
        Approve
      </button>
    </div>
  );
}

function ResultForm({ chat }: { chat: ChatState }) {
  const [result, setResult] = useState("");
  return (
    <form
      class="decide"
      onKeyDown={submitOnShortcut}
      onSubmit={submitted(() => chat.answer(result).then(returnToComposer))}
    >
      <textarea
        rows={1}
        aria-label="Result"
        placeholder="Nothing implements this tool. Type its result, as JSON or text"
        value={result}
        onInput={({ currentTarget }) => setResult(currentTarget.value)}
      />
      <button class="primary">Return</button>
    </form>
  );
}

/** The control that had the focus is about to go. */
function returnToComposer(): void {
  document.getElementById("message")?.focus();
}
