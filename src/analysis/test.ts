import * as problems from "../diagnostics/catalogue/tests.ts";
import { directiveNamed, type Section, type SyntaxFile } from "../syntax/ast.ts";
import { splitFirst, testDirectives } from "../syntax/test.ts";
import { checkAgent } from "./agent.ts";
import { declaringSections, entry, type Directory } from "./directory.ts";
import type { Agent, Prompt } from "./model.ts";
import { checkPrompt } from "./prompt.ts";
import { teamOf } from "./team.ts";
import { slugOf, type Test } from "./test-model.ts";
import { TestScript } from "./test-script.ts";
import { checkCaller, checkInput } from "./test-values.ts";

export function checkTests(file: SyntaxFile, directory: Directory): Test[] {
  const sections = declaringSections(file);
  const bySlug = new Map<string, Section>();
  return sections
    .filter(({ kind }) => kind === "test")
    .flatMap((section) => {
      const { name, source } = section;
      const slug = slugOf(name.text);
      const first = entry(bySlug, slug, () => section);
      if (slug === "") directory.report(problems.badTestName(source.at(name), name.text));
      else if (first !== section)
        directory.report(problems.duplicateTest(source.at(name), name.text, source.at(first.name)));
      const subject = subjectOf(section, sections, directory);
      return subject ? checkTest(section, subject, directory) : [];
    });
}

function checkTest(section: Section, subject: Prompt | Agent, directory: Directory): Test {
  const { source } = section;
  const { report } = directory;
  const location = source.at(section.name);
  const lines = testDirectives(section, report);
  const named = (...names: string[]) => lines.filter(({ name }) => names.includes(name));
  if (named("expect").length === 0) report(problems.nothingExpected(location));

  const stubbed = named("stub", "fail").map(({ argument }) => splitFirst(argument)[0].text);
  const agentNamed = (name: string) => checkAgent(directory.named("agent", name)[0]!, directory);
  const team = subject.kind === "agent" ? teamOf(subject, agentNamed, stubbed) : undefined;
  const script = new TestScript(subject, team?.tools ?? new Map(), source, report);
  for (const line of lines) script.add(line);
  return {
    section,
    name: section.name.text,
    location,
    subject,
    input: checkInput(named("input"), (team ?? (subject as Prompt)).input, section, report),
    caller: team && checkCaller(named("caller"), team.caller, source, report),
    role: directiveNamed(section, "role")?.argument.text,
    seed: directiveNamed(section, "seed")?.argument.text,
    toolsModule: directiveNamed(section, "using")?.argument.text,
    stubs: script.stubs,
    promptExpectations: script.promptExpectations,
    exchanges: script.exchanges,
  };
}

function subjectOf(test: Section, neighbours: Section[], directory: Directory): Prompt | Agent | undefined {
  const section = directiveNamed(test, "run")
    ? namedSubject(test, directory)
    : defaultSubject(test, neighbours, directory);
  return section && (section.kind === "agent" ? checkAgent : checkPrompt)(section, directory);
}

/** `.run support` is the agent and `.run Support` its prompt, since an agent's name has to match exactly. */
function namedSubject(test: Section, directory: Directory): Section | undefined {
  const name = directiveNamed(test, "run")!.argument;
  const agent = directory.locate("agent", name, test.source);
  const prompt = agent ? undefined : directory.locate("title", name, test.source);
  if (!agent && !prompt) directory.reportUnknown(["agent", "title"], name, test.source);
  return agent ?? prompt;
}

function defaultSubject(test: Section, neighbours: Section[], directory: Directory): Section | undefined {
  const agents = neighbours.filter(({ kind }) => kind === "agent");
  const candidates = agents.length > 0 ? agents : neighbours.filter(({ kind }) => kind === "title");
  if (candidates.length === 1) return candidates[0];
  const names = [...directory.all("agent"), ...directory.all("title")].map(({ name }) => name.text);
  return void directory.report(problems.unclearSubject(test.source.at(test.name), names));
}
