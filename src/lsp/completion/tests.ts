// Completion of what follows a directive in a `.test`.
import { CompletionItemKind } from "vscode-languageserver";
import { membersOf } from "../../analysis/fit.ts";
import type { Shape } from "../../analysis/shape.ts";
import { argumentsOf, type Team } from "../../analysis/team.ts";
import type { Directive } from "../../syntax/ast.ts";
import { expectationWords, testOperators } from "../../syntax/expectation.ts";
import { tokensOf } from "../../syntax/test.ts";
import { wordAt } from "../../syntax/words.ts";
import { directivesNamingTools, teamUnder } from "../tests.ts";
import { ending, fieldChoice, keywords, sectionChoice, sectionsOf, type Completion, type Cursor } from "./choices.ts";

export function completeTestArgument(
  { view, section }: Cursor,
  { name }: Directive,
  written: string,
): Completion | undefined {
  const { file, directory } = view;
  if (name === "run") return { typed: written, choices: sectionsOf(["agent", "title"], directory).map(sectionChoice) };
  const test = file.tests.find((candidate) => candidate.section === section);
  if (!test) return undefined;
  const { subject } = test;
  const team = teamUnder(test, directory);
  const typed = ending(written, /\S*$/);
  if (name === "expect") {
    const words = tokensOf(wordAt(0, written.slice(0, written.length - typed.length))).map(({ text }) => text);
    return completeExpectation(words, typed, team, subject.kind === "agent" ? subject.output?.shape : undefined);
  }
  if (typed !== written) return undefined;
  if (name === "input") return completeField(typed, subject.kind === "prompt" ? subject.input : team!.input);
  if (name === "caller") return completeField(typed, team?.caller);
  return directivesNamingTools.includes(name) ? completeTool(typed, team) : undefined;
}

/** `words` are the whole ones before the cursor. */
function completeExpectation(words: string[], typed: string, team: Team | undefined, output: Shape | undefined) {
  const [first, ...rest] = words[0] === "no" ? words.slice(1) : words;
  if (words.length === 0 && typed.startsWith("output.")) return completeField(typed.slice("output.".length), output);
  if (first === undefined) return { typed, choices: keywords(words.length === 0 ? expectationWords : ["calls"]) };
  const operators = { typed, choices: keywords(testOperators) };
  if (!["calls", "pauses", "result"].includes(first)) return rest.length === 0 ? operators : undefined;

  const [tool, ...conditions] = rest;
  if (tool === undefined) return completeTool(typed, team);
  if (first === "result") return conditions.length === 0 ? operators : undefined;
  const current = conditions.slice(conditions.lastIndexOf("and") + 1);
  const used = team?.tools.get(tool);
  if (current.length === 0) return completeField(typed, used && argumentsOf(used));
  return current.length === 1 ? operators : undefined;
}

function completeTool(typed: string, team: Team | undefined): Completion {
  const names = [...(team?.tools.keys() ?? [])];
  return { typed, choices: names.map((label) => ({ label, kind: CompletionItemKind.Function })) };
}

function completeField(path: string, root: Shape | undefined): Completion {
  const owners = path.split(".");
  const typed = owners.pop()!;
  const fieldsOf = (shape: Shape | undefined) => (shape && membersOf(shape)) ?? [];
  let shape = root;
  for (const owner of owners) shape = fieldsOf(shape).find(({ name }) => name === owner)?.shape;
  return { typed, choices: fieldsOf(shape).map(fieldChoice) };
}
