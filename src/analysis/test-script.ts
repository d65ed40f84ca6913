// The conversation that a test scripts: stubs, messages, decisions and expectations, in the order written.
import { emptyDirective } from "../diagnostics/catalogue/directives.ts";
import * as problems from "../diagnostics/catalogue/tests.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import { quote } from "../diagnostics/words.ts";
import type { Directive } from "../syntax/ast.ts";
import { findDirective } from "../syntax/directives.ts";
import { parseExpectation, readsResultText, type Condition, type Expectation } from "../syntax/expectation.ts";
import type { Source, Word } from "../syntax/source.ts";
import { parseValue, splitFirst, textOf } from "../syntax/test.ts";
import { entry } from "./directory.ts";
import type { Agent, AgentTool, Prompt } from "./model.ts";
import { runsQuery } from "./query-lookup.ts";
import type { Shape } from "./shape.ts";
import { argumentsOf, promptsOf, resultOf } from "./team.ts";
import type { Stubs, TestExchange } from "./test-model.ts";
import { checkCondition, checkValue } from "./test-values.ts";

export class TestScript {
  readonly stubs: Stubs = new Map();
  readonly promptExpectations: Expectation[] = [];
  readonly exchanges: TestExchange[] = [];
  readonly #subject: Prompt | Agent;
  readonly #tools: Map<string, AgentTool>;
  readonly #source: Source;
  readonly #report: Report;

  constructor(subject: Prompt | Agent, tools: Map<string, AgentTool>, source: Source, report: Report) {
    this.#subject = subject;
    this.#tools = tools;
    this.#source = source;
    this.#report = report;
  }

  add(line: Directive): void {
    const { name, argument } = line;
    if (name === "expect") return this.#expect(line);
    if (name === "run" || name === "input" || !this.#agent(line)) return;
    if (name === "message") return this.#message(line);
    if (name === "stub" || name === "fail") return this.#stub(line);
    if (name !== "approve" && name !== "deny") return;

    const [tool, reason] = splitFirst(argument);
    const decision = { approved: name === "approve", ...(reason.text && { reason: textOf(reason) }) };
    if (this.#tool(tool)) entry(this.#exchange(line).decisions, tool.text, () => []).push(decision);
  }

  #message({ keyword, argument }: Directive): void {
    const message = textOf(argument);
    if (message.trim() === "")
      this.#report(emptyDirective(this.#source.at(keyword), "message", findDirective("message", "test")!.usage));
    this.exchanges.push({ message, decisions: new Map(), expectations: [] });
  }

  #stub({ name, argument }: Directive): void {
    const [tool, rest] = splitFirst(argument);
    const used = this.#tool(tool);
    if (!used) return;
    const stubs = entry(this.stubs, tool.text, () => []);
    if (name === "fail") return void stubs.push({ error: textOf(rest) });
    const given = parseValue(rest, this.#source, this.#report);
    if (!given) return;
    stubs.push({ result: given.value });
    // A long list reaches the model cut short, inside an object that says so.
    if (!Object.hasOwn(Object(given.value), "truncated"))
      checkValue(given, resultOf(used), [tool.text], this.#source, this.#report);
  }

  #expect(line: Directive): void {
    const expectation = parseExpectation(line.argument, this.#source, this.#report);
    if (!expectation) return;
    const isAboutPrompt = expectation.kind === "value" && expectation.condition.path[0]!.text === "prompt";
    if (!isAboutPrompt && !this.#agent(line)) return;
    (isAboutPrompt ? this.promptExpectations : this.#exchange(line).expectations).push(expectation);

    if (expectation.kind === "value") return this.#checkValue(expectation.condition);
    const tool = expectation.tool && this.#tool(expectation.tool);
    if (!tool) return;
    if (expectation.kind === "result") {
      const { condition } = expectation;
      return readsResultText(condition) ? undefined : this.#checkFrom(resultOf(tool), condition);
    }
    // A query that is not typed, yet or at all, has no known arguments.
    if (tool.kind === "tool" && runsQuery(tool.tool.section) && !tool.tool.link) return;
    for (const condition of expectation.conditions)
      checkCondition(condition, argumentsOf(tool), quote(expectation.tool!.text), this.#source, this.#report);
  }

  #checkValue(condition: Condition): void {
    const subject = this.#subject;
    const first = condition.path[0]!;
    const lacking = (directive: string) =>
      this.#report(problems.nothingToCheck(this.#source.at(first), subject.name, first.text, directive));
    if (subject.kind === "agent" && first.text === "output")
      return subject.output ? this.#checkFrom(subject.output.shape, condition) : lacking(".returns");
    if (subject.kind === "agent" && first.text === "prompt" && promptsOf(subject).length === 0)
      return lacking(".system");
    this.#checkFrom({ kind: first.text === "turns" || first.text === "tokens" ? "int" : "string" }, condition);
  }

  /** Checks a condition whose first step has this shape. */
  #checkFrom(shape: Shape, condition: Condition): void {
    const fields = [{ name: condition.path[0]!.text, shape, optional: false }];
    checkCondition(condition, { kind: "object", fields }, "", this.#source, this.#report);
  }

  /** The exchange that a line belongs to. Above every `.message`, that is the one that a `.user` prompt starts. */
  #exchange(line: Directive): TestExchange {
    if (this.exchanges.length === 0) {
      const { name, user } = this.#subject as Agent;
      if (!user) this.#report(problems.noMessage(this.#source.at(line.keyword), name));
      this.exchanges.push({ message: undefined, decisions: new Map(), expectations: [] });
    }
    return this.exchanges.at(-1)!;
  }

  #agent({ keyword }: Directive): boolean {
    const { kind, name } = this.#subject;
    if (kind === "prompt") this.#report(problems.needsAgent(this.#source.at(keyword), name));
    return kind === "agent";
  }

  #tool(name: Word): AgentTool | undefined {
    const found = this.#tools.get(name.text);
    if (found) return found;
    const known = [...this.#tools.keys()];
    const at = this.#source.at(name);
    return void this.#report(
      problems.unavailableTool(at, this.#subject.name, name.text, known, closest(name.text, known)),
    );
  }
}
