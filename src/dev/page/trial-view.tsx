/** @jsxImportSource preact */
// Runs a tool or a route, or checks a value against a decoder.
import type { Item } from "../protocol.ts";
import { useAction } from "./api.ts";
import { Data } from "./code.tsx";
import { IdentityForm, ResetDatabase, submitOnShortcut, submitted, ValuesForm } from "./forms.tsx";
import { Card, Empty, Notice, type ViewProps } from "./parts.tsx";
import { useIdentity, useInput } from "./stored.ts";
import { duration } from "./words.ts";

function wordingOf({ kind, isRunnable }: Item): [title: string, verb: string, intro: string] {
  if (kind === "route") return ["Request", "Send", "The generated route answers from the embedded database."];
  if (kind === "output") return ["Fields", "Check", "The generated decoder judges these as it would an answer."];
  if (isRunnable) return ["Arguments", "Run", "The result is shown as the model would read it."];
  return ["Arguments", "Check", "The decoder checks the arguments. To run the tool, start af dev with --tools."];
}

export function TrialView({ item, outline }: ViewProps) {
  const [input, setInput] = useInput(item);
  const [identity, setIdentity] = useIdentity(item, outline);
  const [{ value: trial, error, isBusy }, run] = useAction(item.kind === "route" ? "request" : "call");
  const [title, verb, intro] = wordingOf(item);
  return (
    <div class="split">
      <form
        class="side"
        onKeyDown={submitOnShortcut}
        onSubmit={submitted(() => run({ id: item.id, input, ...identity }))}
      >
        <ValuesForm title={title} schema={item.input} values={input} onChange={setInput} empty="It takes none." />
        <IdentityForm item={item} identity={identity} onChange={setIdentity} />
        <div class="actions">
          <button class="primary" aria-busy={isBusy} title="Ctrl+Enter">
            {verb}
          </button>
          {item.caller && <ResetDatabase />}
        </div>
      </form>
      <div class={isBusy ? "pane stale" : "pane"} tabIndex={0} aria-live="polite">
        <Notice text={error} />
        {!trial && !error && <Empty title={isBusy ? "Running…" : "Try it"}>{intro}</Empty>}
        {trial && (
          <Card
            title={
              <>
                <span class={`badge ${trial.isError ? "bad" : "good"}`}>{trial.status}</span> {trial.label}
              </>
            }
            detail={trial.ms !== undefined && duration(trial.ms)}
            text={trial.body}
          >
            {trial.body === "" ? <p class="code help">There is no body.</p> : <Data text={trial.body} />}
          </Card>
        )}
        <Notice tone="warn" text={trial?.cause && `The cause, which only you see: ${trial.cause}`} />
      </div>
    </div>
  );
}
