/** @jsxImportSource preact */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "./api.ts";
import { Code } from "./code.tsx";
import { submitted } from "./forms.tsx";
import { Notice } from "./parts.tsx";

export function SaveDialog({ chat, file, onClose }: { chat: string; file: string; onClose(): void }) {
  const dialog = useRef<HTMLDialogElement | null>(null);
  const [name, setName] = useState("");
  const [{ value: saved, error, isBusy }, save] = useAction("save");
  const close = () => dialog.current!.close();
  useLayoutEffect(() => dialog.current!.showModal(), []);
  useLayoutEffect(() => void (saved && dialog.current!.querySelector<HTMLElement>(".primary")!.focus()), [saved]);
  return (
    <dialog ref={dialog} aria-labelledby="save-title" onClose={onClose}>
      <form onSubmit={submitted(() => (saved ? close() : save({ chat, name })))}>
        <h2 id="save-title">{saved ? "Saved" : "Save as test"}</h2>
        {saved ? (
          <>
            <p>
              The test is in <code>{saved.file}</code>, and its recording in <code>{saved.recording}</code>.
            </p>
            <Code text={saved.text} language="af" />
          </>
        ) : (
          <>
            <p>
              This adds the chat to <code>{file}</code> and records the model, so <code>af test</code> replays it
              offline.
            </p>
            <div class="field">
              <label for="test-name" class="plain">
                Test name
              </label>
              <input
                id="test-name"
                required
                autocomplete="off"
                placeholder="What this chat shows"
                value={name}
                onInput={({ currentTarget }) => setName(currentTarget.value)}
              />
            </div>
          </>
        )}
        <Notice text={error} />
        <div class="actions">
          {!saved && (
            <button type="button" onClick={close}>
              Cancel
            </button>
          )}
          <button class="primary" aria-busy={isBusy}>
            {saved ? "Done" : "Save"}
          </button>
        </div>
      </form>
    </dialog>
  );
}
