/** @jsxImportSource preact */
import type { JsonSchema } from "agentflow/tool";
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { isObject } from "../../../runtime/tool/checks.ts";
import type { Item, Values } from "../protocol.ts";
import { useAction } from "./api.ts";
import { Parsed } from "./controls.tsx";
import { Members } from "./fields.tsx";
import { Notice } from "./parts.tsx";
import type { Identity } from "./stored.ts";

interface ValuesFormProps {
  title: string;
  schema: JsonSchema;
  values: Values;
  onChange(values: Values): void;
  /** Shown when there are no fields. */
  empty: string;
  children?: ComponentChildren;
}

export function ValuesForm({ title, schema, values, onChange, empty, children }: ValuesFormProps) {
  const id = useId();
  const [isJson, setJson] = useState(false);
  const change = (value: unknown) => onChange(value as Values);
  // Such as a caller's claims that only a policy reads.
  const others = Object.keys(values).filter((name) => !Object.hasOwn(schema.properties ?? {}, name));
  return (
    <section class="form-section" aria-label={title}>
      <header>
        <h2>{isJson ? <label for={id}>{title}</label> : title}</h2>
        <button type="button" class="quiet" aria-pressed={isJson} onClick={() => setJson(!isJson)}>
          JSON
        </button>
      </header>
      {isJson ? (
        <div class="field">
          <Parsed id={id} value={values} noun="a JSON object" accepts={isObject} onChange={change} />
        </div>
      ) : (
        <>
          <Members schema={schema} root={schema} value={values} onChange={change} />
          {others.length > 0 && <p class="help">Also sent, as JSON: {others.join(", ")}.</p>}
          {others.length + Object.keys(schema.properties ?? {}).length === 0 && <p class="help">{empty}</p>}
        </>
      )}
      {children}
    </section>
  );
}

export function IdentityForm(props: { item: Item; identity: Identity; onChange(identity: Identity): void }) {
  const { item, identity, onChange } = props;
  const id = useId();
  if (!item.caller) return null;
  return (
    <ValuesForm
      title="Caller"
      schema={item.caller.schema}
      values={identity.caller}
      onChange={(caller) => onChange({ ...identity, caller })}
      empty="No .auth line reads the caller."
    >
      <div class="field">
        <label for={id} class="plain">
          Postgres role
        </label>
        <input
          id={id}
          placeholder="superuser (no policies apply)"
          spellcheck={false}
          value={identity.role}
          onInput={({ currentTarget }) => onChange({ ...identity, role: currentTarget.value })}
        />
      </div>
    </ValuesForm>
  );
}

export function ResetDatabase() {
  const [{ value, error }, reset] = useAction("reset");
  return (
    <div class="reset">
      <button type="button" onClick={() => reset({})}>
        Reset database
      </button>
      <span class="help" role="status">
        {value === null && "It was reset to its seed."}
      </span>
      <Notice text={error} />
    </div>
  );
}

/** Lets Ctrl+Enter or Cmd+Enter send a form from inside a text area. */
export function submitOnShortcut(event: KeyboardEvent): void {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  (event.currentTarget as HTMLFormElement).requestSubmit();
}

export function submitted(action: () => unknown) {
  return (event: Event) => {
    event.preventDefault();
    action();
  };
}
