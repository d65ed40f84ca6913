import { badTitle } from "../diagnostics/catalogue/declarations.ts";
import { tooDeep } from "../diagnostics/catalogue/files.ts";
import * as problems from "../diagnostics/catalogue/prompts.ts";
import { directivesNamed, type IncludeNode, type Section } from "../syntax/ast.ts";
import { limits } from "../syntax/limits.ts";
import type { Directory } from "./directory.ts";
import { inferInput } from "./inference.ts";
import type { Prompt } from "./model.ts";
import { isIdentifier, pascalCase } from "./names.ts";
import { inferredFields } from "./variables.ts";

/** Anthropic allows four breakpoints, and the adapter spends one on the conversation. */
const maxCacheBreakpoints = 3;

/** `includers` are the prompts whose check is waiting for this one. */
export function checkPrompt(section: Section, directory: Directory, includers: Section[] = []): Prompt {
  return directory.once(section, (): Prompt => {
    const name = section.name.text;
    const location = section.source.at(section.name);
    const className = pascalCase(name);
    // CommonJS output calls the global `Object` in every module.
    if (!isIdentifier(className) || className === "Object") directory.report(badTitle(location, name, !section.header));

    const includes = new Map<IncludeNode, Prompt>();
    const variables = inferInput(section, directory, (node) => {
      const included = resolveInclude(node, [...includers, section], directory);
      if (included) includes.set(node, included);
      return included?.variables;
    });
    return {
      kind: "prompt",
      section,
      name,
      location,
      exports: { class: className, input: `${className}Input` },
      input: { kind: "object", fields: inferredFields(variables) },
      variables,
      includes,
      hasCacheBreakpoint: checkBreakpoints(section, directory),
    };
  });
}

function resolveInclude({ title }: IncludeNode, chain: Section[], directory: Directory): Prompt | undefined {
  const { source } = chain.at(-1)!;
  const at = source.at(title);
  const section = directory.require("title", title, source);
  if (!section) return undefined;
  if (chain.includes(section)) {
    const cycle = [...chain.slice(chain.indexOf(section)), section];
    return void directory.report(
      problems.includeCycle(
        at,
        cycle.map(({ name }) => name.text),
      ),
    );
  }
  if (chain.length > limits.nesting) return void directory.report(tooDeep(at, "included prompts", limits.nesting));
  const prompt = checkPrompt(section, directory, chain);
  if (prompt.hasCacheBreakpoint) directory.report(problems.misplacedCache(at, "included"));
  return prompt;
}

function checkBreakpoints(section: Section, directory: Directory): boolean {
  const breakpoints = directivesNamed(section, "cache");
  const outsideBlocks = new Set(section.template.filter((node) => node.kind === "cache").map((node) => node.start));
  for (const [index, { keyword }] of breakpoints.entries()) {
    if (!outsideBlocks.has(keyword.start))
      directory.report(problems.misplacedCache(section.source.at(keyword), "block"));
    else if (index === maxCacheBreakpoints)
      directory.report(problems.misplacedCache(section.source.at(keyword), "count"));
  }
  return breakpoints.length > 0;
}

/** Whether a prompt can be rendered with no input at all. */
export function needsNoInput({ input }: Prompt): boolean {
  return input.fields.every((field) => field.optional);
}
