/** @jsxImportSource preact */
// The controls that edit one value. `undefined` is a value that is left out.
import type { Json, JsonSchema } from "agentflow/tool";
import { useState } from "preact/hooks";

export interface ControlProps {
  id: string;
  schema: JsonSchema;
  value: Json | undefined;
  isOptional: boolean;
  onChange(value: Json | undefined): void;
}

export function Control(props: ControlProps) {
  const { id, schema, value, isOptional, onChange } = props;
  const placeholder = schema.default === undefined ? "" : String(schema.default);
  if (schema.enum) return <Choice {...props} choices={schema.enum} />;
  switch (schema.type) {
    case "boolean":
      return <Choice {...props} choices={[true, false]} />;
    case "integer":
    case "number":
      return <Parsed {...props} placeholder={placeholder} noun="a number" />;
    case "string":
      return (
        <textarea
          id={id}
          rows={1}
          spellcheck={false}
          placeholder={placeholder}
          value={String(value ?? "")}
          onInput={({ currentTarget }) => onChange(currentTarget.value || (isOptional ? undefined : ""))}
        />
      );
    default:
      return <Parsed {...props} placeholder={placeholder} noun="JSON" />;
  }
}

export function Choice({
  id,
  choices,
  value,
  isOptional,
  onChange,
}: Omit<ControlProps, "schema"> & { choices: Json[] }) {
  const index = choices.indexOf(value ?? null);
  return (
    <select id={id} value={index} onChange={({ currentTarget }) => onChange(choices[Number(currentTarget.value)])}>
      {(isOptional || index < 0) && <option value={-1}>—</option>}
      {choices.map((choice, place) => (
        <option value={place}>{String(choice)}</option>
      ))}
    </select>
  );
}

interface ParsedProps extends Pick<ControlProps, "id" | "value" | "onChange"> {
  noun: string;
  placeholder?: string;
  accepts?(value: Json | undefined): boolean;
}

/** Text that is read as JSON. While it cannot be, the form cannot be sent. */
export function Parsed({ id, value, noun, placeholder, accepts = () => true, onChange }: ParsedProps) {
  const printed = JSON.stringify(value ?? undefined, null, 2) ?? "";
  const [draft, setDraft] = useState({ text: printed, printed, isValid: true });
  // The draft is dropped when something else changes the value.
  const { text, isValid } = draft.printed === printed ? draft : { text: printed, isValid: true };

  function read(typed: string): void {
    try {
      const parsed = typed.trim() === "" ? undefined : (JSON.parse(typed) as Json);
      if (!accepts(parsed)) throw new TypeError();
      setDraft({ text: typed, printed: JSON.stringify(parsed ?? undefined, null, 2) ?? "", isValid: true });
      onChange(parsed);
    } catch {
      setDraft({ text: typed, printed, isValid: false });
    }
  }
  const problem = isValid ? "" : `This is not ${noun}.`;
  return (
    <>
      <textarea
        id={id}
        class="mono"
        rows={1}
        spellcheck={false}
        placeholder={placeholder}
        value={text}
        aria-invalid={!isValid}
        ref={(element) => element?.setCustomValidity(problem)}
        onInput={({ currentTarget }) => read(currentTarget.value)}
      />
      {problem && <p class="help bad">{problem}</p>}
    </>
  );
}
