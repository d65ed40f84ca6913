// Completion inside a prompt's tags.
import { CompletionItemKind } from "vscode-languageserver";
import { pascalCase } from "../../analysis/names.ts";
import { shapeOf, type Variable } from "../../analysis/variables.ts";
import { operators } from "../../syntax/ast.ts";
import { scalars } from "../../syntax/type.ts";
import { operatorMeanings, typeText } from "../describe.ts";
import { fieldsWithin } from "../meaning.ts";
import { touches } from "../positions.ts";
import { inside, resolve, tagsOf, topScope, type Scope, type TagNode } from "../scopes.ts";
import { declarationOf } from "../view.ts";
import { declaredTypes, fieldChoice, keywords, types, type Choice, type Completion, type Cursor } from "./choices.ts";

const operatorChoices = operators.map((label) => ({
  label,
  kind: CompletionItemKind.Operator,
  detail: operatorMeanings[label],
}));

export function completeTag({ view, section, offset }: Cursor, before: string): Completion | undefined {
  const [tag, sigil, written] = /(?<!\\)<([!?*/])(?!\s)([^<>]*)$/.exec(before) ?? [];
  const prompt = declarationOf(section, view.directory);
  if (tag === undefined || prompt?.kind !== "prompt") return undefined;

  const block = tagsOf(prompt).findLast(({ node }) => isOpenAt(node, offset - tag.length));
  const scope = block ? inside(block.node, block.scope) : topScope(prompt);
  const words = written!.split(/\s+/);
  const typed = words.pop()!;
  if (sigil === "/") return { typed: written!, choices: keywords(block ? [block.node.path.text] : []) };
  if (words.length === 0) return completePath(typed, scope, offset);
  if (sigil === "!") return { typed, choices: types(words.length === 1 ? scalars.keys() : []) };
  if (sigil === "?") return completeCondition(words, typed, scope, offset);

  if (words.length > 1) return { typed, choices: keywords(words.length === 2 ? ["as"] : []) };
  const declared = declaredTypes(view.directory).map((choice) => ({ ...choice, label: pascalCase(choice.label) }));
  const brackets = /^(?:\[\])+/.exec(typed)?.[0] ?? "[]";
  const elements = [...types(scalars.keys()), ...declared];
  return { typed, choices: elements.map((choice) => ({ ...choice, label: brackets + choice.label })) };
}

function isOpenAt(node: TagNode, offset: number): boolean {
  return node.kind !== "variable" && node.end <= offset && offset < (node.close?.start ?? Infinity);
}

function completePath(written: string, scope: Scope, offset: number): Completion {
  const owners = written.split(".");
  const typed = owners.pop()!;
  const owner = owners.length > 0 ? resolve(owners, scope)[owners.length - 1] : scope.input;
  const aliases = Array.from(owners.length > 0 ? [] : scope.aliases, ([name, { item }]) => [name, item] as const);
  // The half-typed name is a variable too, by now.
  const isElsewhere = ({ references }: Variable) => references.length !== 1 || !touches(references[0]!, offset);
  const used = [...aliases, ...(owner?.members ?? [])]
    .filter(([, variable]) => isElsewhere(variable))
    .map(([label, variable]) => ({ label, kind: CompletionItemKind.Variable, detail: typeText(shapeOf(variable)) }));
  return { typed, choices: [...used, ...declaredMembers(owners, scope)] };
}

/** The fields that a `.type` gives a path, whether or not the prompt has used them. */
function declaredMembers(names: string[], scope: Scope): Choice[] {
  const chain = resolve(names, scope);
  let shape = chain.at(-1)?.declared;
  for (const name of names.slice(chain.length)) shape = fieldsWithin(shape).find((field) => field.name === name)?.shape;
  return fieldsWithin(shape?.kind === "array" ? undefined : shape).map(fieldChoice);
}

function completeCondition([path, ...rest]: string[], typed: string, scope: Scope, offset: number): Completion {
  if (rest.length === 0) return { typed, choices: [...operatorChoices, ...types(scalars.keys())] };
  const afterType = scalars.has(rest[0]!) ? rest.slice(1) : rest;
  if (afterType.length !== 1) return { typed, choices: afterType.length === 0 ? operatorChoices : [] };

  const names = path!.split(".");
  const left = resolve(names, scope)[names.length - 1];
  const shape = left && shapeOf(left);
  if (shape?.kind === "enum")
    return { typed, choices: keywords(shape.values.map(({ value }) => JSON.stringify(value))) };
  return shape?.kind === "bool" ? { typed, choices: keywords(["true", "false"]) } : completePath(typed, scope, offset);
}
