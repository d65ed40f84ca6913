import { join, resolve } from "node:path";
import { AgentError, type Decisions, type Model } from "agentflow/agent";
import { meter } from "agentflow/model";
import { redact } from "agentflow/testing";
import type { Agent } from "../analysis/model.ts";
import { promptsOf } from "../analysis/team.ts";
import { slugOf, type Test, type TestExchange } from "../analysis/test-model.ts";
import type { Expectation } from "../syntax/expectation.ts";
import { stemOf } from "../syntax/parse.ts";
import type { Location } from "../syntax/source.ts";
import { renderPrompt } from "./build-agent.ts";
import { Conversation, type Exchange } from "./conversation.ts";
import { unmet, unmetInPrompt } from "./expectations.ts";
import { nthOrLast, type ToolSources } from "./toolbox.ts";
import { folderOf, type Workspace } from "./workspace.ts";

export interface TestFailure {
  location: Location;
  message: string;
  detail?: string;
}

export interface TestRun {
  failures: TestFailure[];
  /** Exceptions that tools threw, which a test may well expect. */
  notes: string[];
  /** Whether it ran to its end, whatever it found. */
  isComplete: boolean;
  /** Whether its recording is missing or out of date. */
  needsRecording?: boolean;
  tokens: number;
  /** The time spent waiting for the model. */
  modelMs: number;
}

/** Where a test's recording belongs. Folders that start with `_` are never compiled. */
export function recordingPathOf({ section, name }: Pick<Test, "section" | "name">): string {
  return join(folderOf({ section }), "__recordings__", stemOf(section.source.path), `${slugOf(name)}.json`);
}

export function needsModel({ exchanges }: Test): boolean {
  return exchanges.length > 0;
}

/** `getModel` is called only if the test needs one. A test's own lines go before `defaults`. It never throws. */
export async function runTest(
  test: Test,
  workspace: Workspace,
  getModel: () => Model,
  defaults: ToolSources,
): Promise<TestRun> {
  const run: TestRun = { failures: [], notes: [], isComplete: false, tokens: 0, modelMs: 0 };
  try {
    const prompts = test.subject.kind === "agent" ? promptsOf(test.subject) : [test.subject];
    const rendered = await Promise.all(prompts.map((prompt) => renderPrompt(prompt, workspace, test.input)));
    run.failures.push(
      ...failuresOf(test, test.promptExpectations, (wanted) => unmetInPrompt(wanted, rendered.join("\n\n"))),
    );
    if (needsModel(test)) await converse(test, workspace, getModel(), defaults, run);
    run.isComplete = true;
  } catch (error) {
    run.needsRecording = error instanceof AgentError && error.provider === "recording";
    const [message = "", ...detail] = redact(messageOf(error)).split("\n");
    run.failures.push({ location: test.location, message, detail: detail.join("\n") });
  }
  return run;
}

async function converse(test: Test, workspace: Workspace, model: Model, defaults: ToolSources, run: TestRun) {
  const pathOf = (written: string | undefined) => written && resolve(folderOf(test), written.replaceAll("\\", "/"));
  let subagentFailure: AgentError | undefined;
  await defaults.databases.reset();
  const conversation = new Conversation(test.subject as Agent, workspace, {
    ...defaults,
    model: meter(model, ({ usage, durationMs }) => {
      run.tokens += usage.inputTokens + usage.outputTokens;
      run.modelMs += durationMs;
    }),
    input: test.input,
    caller: test.caller,
    stubs: test.stubs,
    role: test.role ?? defaults.role,
    seed: pathOf(test.seed) ?? defaults.seed,
    toolsModule: pathOf(test.toolsModule) ?? defaults.toolsModule,
    onToolError(error, tool) {
      if (error instanceof AgentError) subagentFailure ??= error;
      else run.notes.push(`${tool} threw: ${redact(messageOf(error))}`);
    },
  });

  for (const scripted of test.exchanges) {
    const exchange = await play(scripted, conversation);
    if (subagentFailure) throw subagentFailure;
    const [waiting] = exchange.result.pending;
    const mayEndPaused =
      scripted === test.exchanges.at(-1) && scripted.expectations.some(({ kind }) => kind === "pauses");
    if (waiting && !mayEndPaused) {
      const { name } = waiting;
      throw new Error(
        `${name} waits for approval: add \`.approve ${name}\` or \`.deny ${name}\`, or end with \`.expect pauses ${name}\``,
      );
    }
    run.failures.push(...failuresOf(test, scripted.expectations, (wanted) => unmet(wanted, exchange)));
  }
}

/** Sends a message, and makes the test's decisions until the agent answers or waits for one that it does not have. */
async function play({ message, decisions }: TestExchange, conversation: Conversation): Promise<Exchange> {
  const taken = new Map<string, number>();
  let exchange = await conversation.send(message);
  for (;;) {
    const decidable = exchange.result.pending.filter(({ name }) => decisions.has(name));
    if (decidable.length === 0) return exchange;
    const made: Record<string, Decisions[string]> = {};
    for (const { callId, name } of decidable) {
      const index = taken.get(name) ?? 0;
      made[callId] = nthOrLast(decisions.get(name)!, index)!;
      taken.set(name, index + 1);
    }
    exchange = await conversation.decide(made);
  }
}

function failuresOf(
  { section }: Test,
  expectations: Expectation[],
  check: (wanted: Expectation) => string | undefined,
) {
  return expectations.flatMap((wanted): TestFailure[] => {
    const detail = check(wanted);
    const message = `expected ${wanted.text.replace(/\s*\n\s*/g, " ")}`;
    return detail === undefined ? [] : [{ location: section.source.at(wanted), message, detail: redact(detail) }];
  });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
