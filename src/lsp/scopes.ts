// Finds the checked variable behind each name in a prompt's tags.
import type { Prompt } from "../analysis/model.ts";
import type { Variable } from "../analysis/variables.ts";
import type { ConditionNode, LoopNode, Path, TemplateNode, VariableNode } from "../syntax/ast.ts";

export type TagNode = VariableNode | ConditionNode | LoopNode;

export interface Alias {
  loop: LoopNode;
  item: Variable;
}

export interface Scope {
  input: Variable;
  aliases: ReadonlyMap<string, Alias>;
}

/** The variables along a dotted name, as far as they exist. */
export function resolve([first, ...rest]: string[], { input, aliases }: Scope): Variable[] {
  const chain: Variable[] = [];
  let variable = first === undefined ? undefined : (aliases.get(first)?.item ?? input.members.get(first));
  while (variable) {
    chain.push(variable);
    variable = rest.length > 0 ? variable.members.get(rest.shift()!) : undefined;
  }
  return chain;
}

export function namesIn({ steps }: Path): string[] {
  return steps.map(({ text }) => text);
}

/** The scope in a tag's body. */
export function inside(node: TagNode, scope: Scope): Scope {
  if (node.kind !== "loop" || !node.alias) return scope;
  const item = resolve(namesIn(node.path), scope).at(-1)?.element;
  return item ? { ...scope, aliases: new Map(scope.aliases).set(node.alias.text, { loop: node, item }) } : scope;
}

export function topScope({ variables }: Prompt): Scope {
  return { input: variables, aliases: new Map() };
}

/** Every tag of a prompt in order, each with the scope that it stands in. */
export function tagsOf(prompt: Prompt): { node: TagNode; scope: Scope }[] {
  const tags: { node: TagNode; scope: Scope }[] = [];
  function walk(nodes: TemplateNode[], scope: Scope): void {
    for (const node of nodes) {
      if (!("path" in node)) continue;
      tags.push({ node, scope });
      if (node.kind !== "variable") walk(node.body, inside(node, scope));
      if (node.kind === "condition") walk(node.otherwise?.body ?? [], scope);
    }
  }
  walk(prompt.section.template, topScope(prompt));
  return tags;
}

/** The paths in a tag and in its closer. */
export function pathsOf(node: TagNode): Path[] {
  const operand = node.kind === "condition" ? node.comparison?.operand : undefined;
  const close = node.kind === "variable" ? undefined : node.close;
  return [node.path, operand, close].filter((path) => path !== undefined && "steps" in path);
}
