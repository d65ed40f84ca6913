import { existsSync } from "node:fs";
import { text as readAll } from "node:stream/consumers";
import { AgentError } from "agentflow/agent";
import { redact } from "agentflow/testing";
import { isObject, jsonOrText } from "agentflow/tool";
import { entry } from "../analysis/directory.ts";
import type { JsonObject } from "../analysis/fit.ts";
import type { Agent, Prompt } from "../analysis/model.ts";
import { needsNoInput } from "../analysis/prompt.ts";
import type { Shape } from "../analysis/shape.ts";
import type { Team } from "../analysis/team.ts";
import type { Stubs } from "../analysis/test-model.ts";
import { closest, didYouMean } from "../diagnostics/suggest.ts";
import { oneOf, quote } from "../diagnostics/words.ts";
import { UserError } from "../project/errors.ts";
import { readSource } from "../project/files.ts";
import { parseJson } from "../project/parse-json.ts";
import { normalised, Source } from "../syntax/source.ts";
import { renderPrompt } from "../workbench/build-agent.ts";
import { assigned, requireFit, splitAssignment } from "../workbench/inputs.ts";
import { pickModel } from "../workbench/models.ts";
import { saveTest, textToExtend } from "../workbench/save-test.ts";
import { printable } from "../workbench/test-report.ts";
import { openWorkspace, type Workspace } from "../workbench/workspace.ts";
import { Chat } from "./chat.ts";
import { nothingFound, patternsOf } from "./paths.ts";
import type { RunOptions } from "./run.ts";
import { showPath } from "./terminal.ts";
import { toolSourcesOf } from "./workbench-options.ts";

export async function run(name: string, paths: string[], options: RunOptions): Promise<void> {
  const patterns = patternsOf(paths, options);
  const workspace = await openWorkspace(patterns);
  if (workspace.files.length === 0) throw await nothingFound(patterns);
  const subject = workspace.find(name, ["agent", "prompt"]);
  // Errors in the file come before any in the values that are checked against it.
  await workspace.exported(subject, subject.exports.class);
  return subject.kind === "prompt" ? render(subject, workspace, options) : chat(subject, workspace, options);
}

async function render(prompt: Prompt, workspace: Workspace, options: RunOptions): Promise<void> {
  if (options.message || options.save)
    throw new UserError(`${quote(prompt.name)} is a prompt, and only an agent can chat`);
  const isPiped = !process.stdin.isTTY && !options.input && !needsNoInput(prompt);
  const text = await renderPrompt(
    prompt,
    workspace,
    await readInput(prompt.input, { ...(isPiped && { inputFile: "-" }), ...options }),
  );
  console.log(options.json ? JSON.stringify({ text }) : process.stdout.isTTY ? printable(text) : text);
}

async function chat(agent: Agent, workspace: Workspace, options: RunOptions): Promise<void> {
  if (!options.model) throw new UserError("an agent needs a model: pass --model, or set AF_MODEL");
  if (options.save !== undefined) textToExtend(options.save, agent);
  const stubs: Stubs = new Map();
  for (const [tool, text] of (options.stub ?? []).map(splitAssignment))
    entry(stubs, tool, () => []).push({ result: jsonOrText(text) });
  // A tool that asks for no approval must not run either.
  for (const tool of options.deny ?? []) stubs.set(tool, [{ error: "the user denied this call" }]);
  const team = workspace.teamOf(agent, stubs.keys());
  requireTools([...stubs.keys(), ...(options.approve ?? [])], team);

  const input = await readInput(team.input, options);
  const messages = options.message ?? (await pipedMessage(agent, options));
  const setup = {
    ...(await toolSourcesOf(options)),
    model: await pickModel(workspace, options.model, options.baseUrl),
    input,
    stubs,
    caller: options.caller && assigned(options.caller, team.caller, (field) => [field]),
    databaseUrl: options.database,
  };
  const session = new Chat(agent, workspace, setup, options);
  try {
    await session.talk(messages);
  } catch (error) {
    throw error instanceof AgentError ? new UserError(printable(redact(error.message))) : error;
  } finally {
    await setup.databases.close();
  }
  if (options.save === undefined) return;
  const { file, recording } = await saveTest(options.save, session.conversation);
  console.error(`saved the test in ${showPath(file)}, and its recording in ${showPath(recording)}`);
}

function requireTools(names: string[], { tools }: Team): void {
  const known = [...tools.keys()];
  const unknown = names.find((name) => !tools.has(name));
  if (unknown === undefined) return;
  const { hint } = didYouMean(closest(unknown, known), known.length > 0 ? `It has ${oneOf(known)}.` : "It has none.");
  throw new UserError(`the agent has no tool named ${quote(unknown)}. ${hint}`);
}

/** A flag replaces the file's value of that name. */
async function readInput(shape: Shape, { input = [], inputFile }: RunOptions): Promise<JsonObject> {
  const fromFlags = assigned(input, shape, (name) => name.split("."));
  const all = inputFile === undefined ? fromFlags : overlaid(await readInputFile(inputFile), fromFlags);
  requireFit(all, shape);
  return all;
}

function overlaid(base: JsonObject, top: JsonObject): JsonObject {
  const merged = Object.entries(top).map(([name, value]) => {
    const under = base[name];
    return [name, isObject(under) && isObject(value) ? overlaid(under as JsonObject, value as JsonObject) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

async function readInputFile(path: string): Promise<JsonObject> {
  if (path !== "-" && !existsSync(path)) throw new UserError(`${path}: no such file`);
  const { source, problem } =
    path === "-" ? { source: new Source("standard input", await readAll(process.stdin)) } : readSource(path);
  if (problem) throw new UserError(`${path}: ${problem.message}`);
  const value = source.text.trim() === "" ? {} : parseJson(source);
  if (!isObject(value)) throw new UserError(`${source.path} must hold a JSON object`);
  return value as JsonObject;
}

/** `undefined` leaves the messages to the person at the terminal. */
async function pipedMessage(
  agent: Agent,
  { inputFile, json }: RunOptions,
): Promise<(string | undefined)[] | undefined> {
  if (process.stdin.isTTY && !json && inputFile !== "-") return undefined;
  if (agent.user) return [undefined];
  const message = process.stdin.isTTY || inputFile === "-" ? "" : normalised(await readAll(process.stdin)).trim();
  if (message === "") throw new UserError("there is no message: pass --message, or pipe one in");
  return [message];
}
