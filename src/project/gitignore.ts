import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Ignore } from "ignore";
import { ancestorsOf, readIfPresent, relativePath } from "./files.ts";

/** The `.gitignore` files that hold in a folder, outermost first. */
export type IgnoreRules = readonly { folder: string; rules: Ignore }[];

/** The rules from the folders above `folder`, up to the top of its repository. */
export async function inheritedRules(folder: string): Promise<IgnoreRules> {
  const ancestors = ancestorsOf(folder);
  const top = ancestors.findIndex((ancestor) => existsSync(join(ancestor, ".git")));
  let rules: IgnoreRules = [];
  for (const ancestor of ancestors.slice(1, top + 1).reverse()) rules = await withRulesOf(ancestor, rules);
  // Someone who names an ignored folder wants what is in it.
  return rules.length > 0 && isIgnored(folder, rules) ? [] : rules;
}

export async function withRulesOf(folder: string, inherited: IgnoreRules): Promise<IgnoreRules> {
  const text = readIfPresent(join(folder, ".gitignore"));
  if (!text) return inherited;
  const { default: ignore } = await import("ignore");
  return [...inherited, { folder, rules: ignore({ ignoreCase: false }).add(text) }];
}

export function isIgnored(folder: string, all: IgnoreRules): boolean {
  return matches(folder, "/", all);
}

export function isIgnoredFile(file: string, all: IgnoreRules): boolean {
  return matches(file, "", all);
}

/** The innermost file with a matching rule decides. */
function matches(path: string, ending: string, all: IgnoreRules): boolean {
  const verdicts = all.map(({ folder, rules }) => rules.test(relativePath(folder, path) + ending));
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}
