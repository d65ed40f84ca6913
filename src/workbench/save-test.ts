// Turns a conversation into a test that passes offline.
import { dirname } from "node:path";
import { recordModel, redact } from "agentflow/testing";
import { isObject, jsonOrText, type Json } from "agentflow/tool";
import type { Agent } from "../analysis/model.ts";
import { slugOf } from "../analysis/test-model.ts";
import { renderDiagnostic } from "../diagnostics/render.ts";
import { quote } from "../diagnostics/words.ts";
import { analyze } from "../project/compile.ts";
import { openFolder } from "../project/discover.ts";
import { UserError } from "../project/errors.ts";
import { rewriteText } from "../project/files.ts";
import { parseFile } from "../project/load.ts";
import { parse } from "../syntax/parse.ts";
import { Source } from "../syntax/source.ts";
import type { Conversation, Exchange, SeenCall } from "./conversation.ts";
import { recordingPathOf } from "./run-test.ts";
import { saveRecording } from "./save-recording.ts";

/** Adds the test to the end of the agent's file, and writes its recording. */
export async function saveTest(name: string, conversation: Conversation): Promise<{ file: string; recording: string }> {
  const { agent, exchanges, setup } = conversation;
  const file = agent.section.source.path;
  const before = textToExtend(name, agent).replace(/\n*$/, "");
  const text = `${before}\n\n${printTest(name, conversation)}`;
  await requireCompiles(new Source(file, text));

  const calls = exchanges.flatMap(({ modelCalls }) => modelCalls);
  const responses = calls.map(({ response }) => response);
  const { provider, id, capabilities } = setup.model;
  const recorder = recordModel({ provider, id, capabilities, generate: async () => responses.shift()! });
  for (const { request } of calls) await recorder.generate(request);

  const recording = recordingPathOf({ section: agent.section, name });
  await saveRecording(recorder, recording);
  rewriteText(file, text);
  return { file, recording };
}

/** A test with an error would stop its file from generating. */
async function requireCompiles(source: Source): Promise<void> {
  const { diagnostics } = await analyze([await openFolder(dirname(source.path))], {
    parse: (path) => (path === source.path ? parse(source) : parseFile(path)),
  });
  const error = diagnostics.find(({ severity, location }) => severity === "error" && location.source === source);
  if (error) throw new UserError(`the test was not saved, since it would not compile:\n${renderDiagnostic(error)}`);
}

/** The agent's file as it is now. It throws if a test of this name cannot go in it. */
export function textToExtend(name: string, agent: Agent): string {
  const { source, sections, diagnostics } = parseFile(agent.section.source.path);
  if (sections.length === 0) throw new UserError(`${source.name}: ${diagnostics[0]!.message}`);
  if (slugOf(name) === "") throw new UserError("a test's name needs a letter or a digit");
  if (sections.some((other) => other.kind === "test" && slugOf(other.name.text) === slugOf(name)))
    throw new UserError(`${source.name} already has a test named ${quote(name)}`);
  return source.text;
}

/** A `.test` section in which each tool's result is a stub, so that it needs neither the tools nor their data. */
export function printTest(name: string, conversation: Conversation): string {
  const { agent, exchanges, setup, workspace } = conversation;
  if (exchanges.at(-1)?.result.status !== "done")
    throw new UserError("only a finished conversation can be saved as a test");
  const { tools } = workspace.teamOf(agent, setup.stubs?.keys());

  function isDeclaredApproval({ name, decision }: SeenCall): boolean {
    const used = tools.get(name);
    return decision !== undefined && used?.kind === "tool" && used.tool.needsApproval;
  }
  function needsStub(call: SeenCall): boolean {
    if (tools.get(call.name)?.kind === "subagent") return call.ran && setup.stubs?.has(call.name) === true;
    // A stub does not ask for the approval that an implementation did, so it stands in for the denial.
    return call.ran || (call.decision !== undefined && !isDeclaredApproval(call));
  }
  function exchangeLines(exchange: Exchange): string[] {
    const calls = [...exchange.calls.values()];
    return [
      ...(exchange.message === undefined ? [] : [`.message ${asText(exchange.message)}`]),
      ...calls.filter(needsStub).map(stubLine),
      ...calls.filter(isDeclaredApproval).map(decisionLine),
      ...new Set(expectationsOf(exchange).map((expectation) => `.expect ${expectation}`)),
    ];
  }

  const lines = [
    `.test ${name.trim().replace(/\s+/g, " ")}`,
    `.run ${agent.name}`,
    ...Object.entries(setup.input).map(([field, value]) => `.input ${field} ${JSON.stringify(value)}`),
    ...Object.entries(setup.caller ?? {}).map(([field, value]) => `.caller ${field} ${JSON.stringify(value)}`),
    ...exchanges.flatMap((exchange, index) => [...(index > 0 ? [""] : []), ...exchangeLines(exchange)]),
  ];
  // The file is committed, and the recording has the same blanks.
  return redact(`${lines.join("\n")}\n`);
}

/** Plain where that reads back the same, and otherwise a JSON string. */
function asText(text: string): string {
  return /^[^\s"\\](?:[^\p{Cc}\p{Cs}]*[^\s\p{Cc}\p{Cs}])?$/u.test(text) ? text : JSON.stringify(text);
}

function stubLine({ name, result }: SeenCall): string {
  const { text, isError, hasMedia } = result!;
  if (hasMedia) throw new UserError(`${name} gave an image or a document, which a stub cannot hold`);
  if (isError) return `.fail ${name} ${asText(text)}`;
  const value = jsonOrText(text);
  return `.stub ${name} ${typeof value !== "string" && JSON.stringify(value) === text ? text : JSON.stringify(text)}`;
}

function decisionLine({ name, decision }: SeenCall): string {
  if (decision!.approved) return `.approve ${name}`;
  return decision!.reason ? `.deny ${name} ${asText(decision!.reason)}` : `.deny ${name}`;
}

function expectationsOf({ calls, result }: Exchange): string[] {
  const valid = [...calls.values()].filter(({ ran, decision }) => ran || decision);
  return [
    ...(calls.size === 0 ? ["no calls"] : []),
    ...valid.map(({ name, args }) => `calls ${name} ${stableFields(args).join(" and ")}`.trimEnd()),
    ...stableFields(result.output as Json).map((condition) => `output.${condition}`),
    `turns lte ${result.turns}`,
  ];
}

/** Conditions on the fields that another run would repeat, which prose never is. */
function stableFields(object: Json): string[] {
  return Object.entries(isObject(object) ? object : {})
    .filter(([name, value]) => name !== "and" && typeof value !== "object" && !/\s/.test(String(value)))
    .map(([name, value]) => `${name} eq ${JSON.stringify(value)}`);
}
