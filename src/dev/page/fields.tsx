/** @jsxImportSource preact */
// A form for any shape.
import type { Json, JsonSchema } from "agentflow/tool";
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Values } from "../protocol.ts";
import { Choice, Control, type ControlProps } from "./controls.tsx";
import { fitted, isNullable, memberOf, resolved, typeLabel, variantsOf } from "./schema.ts";

interface Part {
  schema: JsonSchema;
  root: JsonSchema;
  value: Json | undefined;
  onChange(value: Json): void;
}

export function Members({ schema, root, value, onChange }: Part) {
  function change(name: string, member: Json | undefined): void {
    const changed = Object.entries({ ...(value as Values), [name]: member });
    onChange(Object.fromEntries(changed.filter(([, kept]) => kept !== undefined)) as Values);
  }
  return Object.entries(schema.properties ?? {}).map(([name, own]) => {
    const isRequired = schema.required?.includes(name) ?? false;
    return (
      <Field
        key={name}
        name={name}
        schema={own}
        root={root}
        value={memberOf(value, name)}
        isOptional={!isRequired || isNullable(own)}
        onChange={(member) => change(name, member ?? (isRequired && isNullable(own) ? null : member))}
      />
    );
  });
}

interface FieldProps extends Omit<ControlProps, "id"> {
  name: string;
  root: JsonSchema;
  /** Takes it out of its list. */
  onRemove?(): void;
}

function Field({ name, root, onRemove, ...props }: FieldProps) {
  const id = useId();
  const { value, isOptional, onChange } = props;
  const schema = resolved(props.schema, root);
  const Group = schema.anyOf ? Union : schema.type === "array" ? List : schema.properties && Members;
  const isAbsent = value === undefined || value === null;
  const remove = onRemove ?? (Group && isOptional && !isAbsent ? () => onChange(undefined) : undefined);

  let editor: ComponentChildren = <Control {...props} id={id} schema={schema} />;
  if (Group && isAbsent) editor = <Add label={name} onClick={() => onChange(fitted(undefined, schema, root))} />;
  else if (Group) {
    editor = (
      <div class="group" role="group" aria-label={name}>
        <Group schema={schema} root={root} value={value} onChange={onChange} />
      </div>
    );
  }
  return (
    <div class="field">
      <div class="field-head">
        <label for={id}>{name}</label>
        <span class="type">
          {typeLabel(schema)}
          {isOptional && "?"}
        </span>
        {remove && (
          <button type="button" class="quiet" aria-label={`Remove ${name}`} onClick={remove}>
            Remove
          </button>
        )}
      </div>
      {editor}
      {schema.description && <p class="help">{schema.description}</p>}
    </div>
  );
}

function List({ schema, root, value, onChange }: Part) {
  const items = Array.isArray(value) ? value : [];
  return (
    <>
      {items.map((item, index) => (
        <Field
          name={`[${index}]`}
          schema={schema.items!}
          root={root}
          value={item}
          isOptional={false}
          onChange={(changed) => onChange(items.with(index, changed ?? null))}
          onRemove={() => onChange(items.toSpliced(index, 1))}
        />
      ))}
      <Add label="item" onClick={() => onChange([...items, fitted(undefined, schema.items!, root)])} />
    </>
  );
}

function Union({ schema, root, value, onChange }: Part) {
  const id = useId();
  const variants = variantsOf(schema, root);
  const tag = memberOf(value, "type");
  const variant = variants.get(String(tag));
  const { type: _, ...properties } = variant?.properties ?? {};
  const choose = (type: Json | undefined) => onChange(fitted({ type: type ?? null }, schema, root));
  return (
    <>
      <div class="field">
        <label for={id}>type</label>
        <Choice id={id} choices={[...variants.keys()]} value={tag} isOptional={false} onChange={choose} />
      </div>
      <Members schema={{ ...variant, properties }} root={root} value={value} onChange={onChange} />
    </>
  );
}

function Add({ label, onClick }: { label: string; onClick(): void }) {
  return (
    <button type="button" class="add" onClick={onClick}>
      + Add {label}
    </button>
  );
}
