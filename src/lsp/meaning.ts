import type { Declaration } from "../analysis/model.ts";
import { fieldsOf, type Field, type Shape } from "../analysis/shape.ts";
import type { Variable } from "../analysis/variables.ts";
import type { DeclaredQuery } from "../sql/query-file.ts";
import type { Section } from "../syntax/ast.ts";
import type { Word } from "../syntax/source.ts";
import { linkOf } from "./queries.ts";
import type { Alias } from "./scopes.ts";

/** What a name stands for. */
export type Meaning =
  | { kind: "section"; section: Section }
  /** A `.param` or `.field`, also where a prompt reads it from a `.type`. */
  | { kind: "field"; field: Field }
  | { kind: "variable"; variable: Variable }
  | ({ kind: "alias" } & Alias)
  /** `user` is the tool or route that names it here. */
  | { kind: "query"; query: DeclaredQuery; user: Declaration }
  /** What a `.ts` file of the directory exports. */
  | { kind: "export"; name: string; path: string };

export type Found = [name: Word, meaning: Meaning | undefined];

/** The data that a declaration takes or describes. */
export function shapeDeclaredBy(declaration: Declaration): Shape | undefined {
  if (declaration.kind === "prompt") return declaration.input;
  if (declaration.kind === "type") return declaration.type.shape;
  return "shape" in declaration ? declaration.shape : linkOf(declaration)?.inputs;
}

/** The fields of an object, or of the objects in a list. */
export function fieldsWithin(shape: Shape | undefined): Field[] {
  if (shape?.kind === "array") return fieldsWithin(shape.item);
  return shape?.kind === "object" || shape?.kind === "named" ? fieldsOf(shape) : [];
}

/** The field that each step of a path names. A number picks from a list. */
export function fieldsAlong(path: Word[], root: Shape | undefined): Found[] {
  let shape = root;
  return path.map((step): Found => {
    if (shape?.kind === "array" && /^\d+$/.test(step.text)) return [step, undefined];
    const field = fieldsWithin(shape).find(({ name }) => name === step.text);
    shape = field?.shape;
    return [step, field && { kind: "field", field }];
  });
}

/** What each step of a path names, given the variables along it. */
export function variablesAlong(path: Word[], chain: Variable[]): Found[] {
  return chain.map((variable, index): Found => {
    const step = path[index]!;
    const field = fieldsWithin(chain[index - 1]?.declared).find(({ name }) => name === step.text);
    return [step, field ? { kind: "field", field } : { kind: "variable", variable }];
  });
}
