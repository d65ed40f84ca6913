/** @jsxImportSource preact */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useChat, type ChatState } from "./chat-state.ts";
import { Choice } from "./controls.tsx";
import { Step } from "./entries.tsx";
import { IdentityForm, ResetDatabase, submitted, ValuesForm } from "./forms.tsx";
import { Empty, Notice, type ViewProps } from "./parts.tsx";
import { SaveDialog } from "./save-dialog.tsx";
import { useIdentity, useInput, useStored } from "./stored.ts";

export function ChatView({ item, outline }: ViewProps) {
  const [chat, restart] = useChat(item.id);
  const [input, setInput] = useInput(item);
  const [identity, setIdentity] = useIdentity(item, outline);
  const [chosen, choose] = useStored<string>("model");
  const [isSaving, setSaving] = useState(false);
  const setupForm = useRef<HTMLFormElement | null>(null);
  const model = outline.models.find((name) => name === chosen) ?? outline.models[0];
  const isStale = chat.started !== undefined && chat.started.fingerprint !== item.agent!.fingerprint;
  const needsNoMessage = item.agent!.hasUserPrompt && !chat.hasAnswered;
  const isIdle = !chat.isBusy && !chat.isPaused;

  function send(): void {
    if (model && isIdle && (needsNoMessage || chat.draft.trim()) && setupForm.current!.reportValidity())
      void chat.send({ id: item.id, input, model, ...identity });
  }
  const setup = chat.setup ?? { input, model, ...identity };
  return (
    <div class="split">
      <form class="side" ref={setupForm} onSubmit={submitted(send)}>
        <fieldset disabled={chat.setup !== undefined}>
          {model && (
            <section class="form-section">
              <h2>
                <label for="model">Model</label>
              </h2>
              <Choice
                id="model"
                choices={outline.models}
                value={setup.model}
                isOptional={false}
                onChange={(name) => choose(String(name))}
              />
            </section>
          )}
          <ValuesForm
            title="Input"
            schema={item.input}
            values={setup.input}
            onChange={setInput}
            empty="It takes none."
          />
          <IdentityForm item={item} identity={setup} onChange={setIdentity} />
        </fieldset>
        {chat.setup && <p class="help">Start a new chat to change these.</p>}
        {item.caller && <ResetDatabase />}
      </form>
      <div class="chat">
        <Timeline chat={chat} hasModel={model !== undefined} />
        <form class="composer" onSubmit={submitted(send)}>
          <Notice text={chat.error} />
          <Notice
            tone="warn"
            text={isStale && "The agent has changed since this chat began. A new chat will use the change."}
          />
          <div class="box">
            <textarea
              id="message"
              rows={1}
              aria-label="Message"
              placeholder={placeholderOf(chat, needsNoMessage)}
              disabled={!model}
              value={chat.draft}
              onInput={({ currentTarget }) => chat.type(currentTarget.value)}
              onKeyDown={(event) =>
                event.key === "Enter" && !event.shiftKey && !event.isComposing && submitted(send)(event)
              }
            />
            <div class="actions">
              <button type="button" class="quiet" disabled={!chat.started} onClick={restart}>
                New chat
              </button>
              <button
                type="button"
                class="quiet"
                disabled={!chat.hasAnswered || !isIdle || isStale}
                onClick={() => setSaving(true)}
              >
                Save as test
              </button>
              {chat.isBusy && (
                <button type="button" class="last" onClick={() => chat.stop()}>
                  Stop
                </button>
              )}
              {!chat.isBusy && (
                <button class="primary last" disabled={!model || chat.isPaused}>
                  Send
                </button>
              )}
            </div>
          </div>
        </form>
        {isSaving && <SaveDialog chat={chat.started!.chat} file={item.file} onClose={() => setSaving(false)} />}
      </div>
    </div>
  );
}

function placeholderOf(chat: ChatState, needsNoMessage: boolean): string {
  if (chat.isPaused) return "Approve or deny the call above to go on";
  return needsNoMessage ? "The .user prompt is the first message. Add to it, or just send" : "Write a message";
}

function Timeline({ chat, hasModel }: { chat: ChatState; hasModel: boolean }) {
  const pane = useRef<HTMLDivElement | null>(null);
  // It follows the newest step, unless the person has scrolled back to read.
  const before = pane.current;
  const isFollowing = !before || before.scrollHeight - before.scrollTop - before.clientHeight < 80;
  useLayoutEffect(() => void (isFollowing && pane.current!.scrollTo(0, pane.current!.scrollHeight)));
  return (
    <div class="pane" ref={pane} tabIndex={0} role="log" aria-label="Timeline">
      {!hasModel && (
        <Empty title="No model">
          Start af dev with <code>--model anthropic/&lt;id&gt;</code>, or set <code>AF_MODEL</code>.
        </Empty>
      )}
      {hasModel && chat.entries.length === 0 && !chat.isBusy && (
        <Empty title="Start a chat">Each turn and tool call appears here, with its time and tokens.</Empty>
      )}
      <ol class="timeline">
        {chat.entries.map((entry) => (
          <Step entry={entry} chat={chat} />
        ))}
        {chat.isBusy && <li class="step working">Working…</li>}
      </ol>
    </div>
  );
}
