import { unclearSystem } from "../diagnostics/catalogue/declarations.ts";
import { directiveNamed, directivesNamed, type Section, type SyntaxFile } from "../syntax/ast.ts";
import { addressOf } from "./address.ts";
import { checkAgentTools } from "./agent-tools.ts";
import { checkWireName, countOf } from "./arguments.ts";
import { declaringSections, type Directory } from "./directory.ts";
import type { Agent, Prompt } from "./model.ts";
import { pascalCase } from "./names.ts";
import { checkOutput } from "./output.ts";
import { checkPrompt } from "./prompt.ts";
import { absorb, newVariable } from "./variables.ts";

export function checkAgent(section: Section, directory: Directory): Agent {
  return directory.once(section, (): Agent => {
    const { source, description } = section;
    const { report } = directory;
    const name = section.name.text;
    const className = `${pascalCase(name)}Agent`;
    checkWireName(section, report);

    function named(directive: string, kind: "title" | "output"): Section | undefined {
      const argument = directiveNamed(section, directive)?.argument;
      return argument && directory.require(kind, argument, source);
    }
    const prompt = (found: Section | undefined) => found && checkPrompt(found, directory);
    const system = prompt(
      directiveNamed(section, "system") ? named("system", "title") : defaultSystem(section, directory),
    );
    const user = prompt(named("user", "title"));
    if (system && user) checkSharedInput(section, [system, user], directory);
    const output = named("returns", "output");
    const address = addressOf(section, directory);

    return {
      kind: "agent",
      section,
      name,
      location: source.at(section.name),
      exports: { class: className, options: `${className}Options`, tools: `${className}Tools` },
      description,
      system,
      user,
      tools: checkAgentTools(section, directory),
      output: output && checkOutput(output, directory),
      maxTurns: countOf(section, "maxturns", report),
      maxToolCalls: countOf(section, "maxcalls", report),
      serve: address && { ...address, exports: { class: `${className}Server` } },
    };
  });
}

function defaultSystem(agent: Section, directory: Directory): Section | undefined {
  const file = directory.fileOf(agent.source);
  const { only, titles } = directory.once(file.sections, () => systemCandidates(file));
  if (!only && titles.length > 0) directory.report(unclearSystem(agent.source.at(agent.name), titles));
  return only;
}

/** The file's only titled prompt, leaving aside user messages and pieces of other prompts, and what else might do. */
function systemCandidates(file: SyntaxFile): { only: Section | undefined; titles: string[] } {
  const sections = declaringSections(file);
  const titlesIn = (directive: string) =>
    new Set(
      sections
        .flatMap((section) => directivesNamed(section, directive))
        .map(({ argument }) => pascalCase(argument.text)),
    );
  const [userTitles, includedTitles] = [titlesIn("user"), titlesIn("include")];

  const prompts = sections.filter(({ kind, name }) => kind === "title" && !userTitles.has(pascalCase(name.text)));
  const candidates = prompts.filter(({ header, name }) => header && !includedTitles.has(pascalCase(name.text)));
  return { only: candidates.length === 1 ? candidates[0] : undefined, titles: prompts.map(({ name }) => name.text) };
}

/** One `input` fills both prompts, so they must agree on each variable. */
function checkSharedInput(agent: Section, prompts: Prompt[], directory: Directory): void {
  const input = newVariable("");
  const places = [directiveNamed(agent, "system")?.argument ?? agent.name, directiveNamed(agent, "user")!.argument];
  for (const [index, { variables }] of prompts.entries())
    absorb(input, variables, agent.source.at(places[index]!), directory.report);
}
