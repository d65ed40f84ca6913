// The names in a `.test`, which all belong to what it runs.
import { checkAgent } from "../analysis/agent.ts";
import type { Directory } from "../analysis/directory.ts";
import type { Prompt } from "../analysis/model.ts";
import { argumentsOf, promptsOf, teamOf, type Team } from "../analysis/team.ts";
import type { Test } from "../analysis/test-model.ts";
import type { Expectation } from "../syntax/expectation.ts";
import type { Word } from "../syntax/source.ts";
import { pathOf } from "../syntax/tags.ts";
import { splitFirst } from "../syntax/test.ts";
import { fieldsAlong, variablesAlong, type Found } from "./meaning.ts";
import { namesIn, resolve, topScope } from "./scopes.ts";

export const directivesNamingTools = ["stub", "fail", "approve", "deny"];

export function teamUnder({ subject }: Test, directory: Directory): Team | undefined {
  if (subject.kind === "prompt") return undefined;
  return teamOf(subject, (name) => checkAgent(directory.named("agent", name)[0]!, directory));
}

export function namesInTest(test: Test, directory: Directory): Found[] {
  const { section, subject, exchanges } = test;
  const team = teamUnder(test, directory);
  const prompts = subject.kind === "prompt" ? [subject] : [...team!.agents.values()].flatMap(promptsOf);

  function toolNamed(name: Word): Found {
    const used = team?.tools.get(name.text);
    const found = used?.kind === "tool" ? used.tool.section : team?.agents.get(name.text)?.section;
    return [name, found && { kind: "section", section: found }];
  }

  function namesInExpectation(expectation: Expectation): Found[] {
    if (expectation.kind === "value") {
      const [first, ...rest] = expectation.condition.path;
      return first!.text === "output" && subject.kind === "agent" ? fieldsAlong(rest, subject.output?.shape) : [];
    }
    const used = expectation.tool && team?.tools.get(expectation.tool.text);
    if (!used) return [];
    const conditions = "conditions" in expectation ? expectation.conditions : [];
    return [toolNamed(expectation.tool!), ...conditions.flatMap(({ path }) => fieldsAlong(path, argumentsOf(used)))];
  }

  const inDirectives = section.directives.flatMap(({ name, argument }): Found[] => {
    const [first] = splitFirst(argument);
    if (name === "run") return [[argument, { kind: "section", section: subject.section }]];
    if (name === "input") return inputNamed(first, prompts);
    return directivesNamingTools.includes(name) ? [toolNamed(first)] : [];
  });
  return [...inDirectives, ...exchanges.flatMap(({ expectations }) => expectations).flatMap(namesInExpectation)];
}

function inputNamed(name: Word, prompts: Prompt[]): Found[] {
  const path = pathOf(name);
  const chains = prompts.map((prompt) => resolve(namesIn(path), topScope(prompt)));
  const [longest = []] = chains.sort((a, b) => b.length - a.length);
  return variablesAlong(path.steps, longest);
}
