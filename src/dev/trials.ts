// Runs one tool or route as a model or a client would.
import { STATUS_CODES } from "node:http";
import { Agent, textOf, type AgentEvent } from "agentflow/agent";
import type { HttpError, HttpHandler } from "agentflow/http";
import { scriptedModel } from "agentflow/testing";
import { implement, type Json, type ToolDefinition } from "agentflow/tool";
import type { Route } from "../analysis/model.ts";
import { isPlainText } from "../analysis/route-inputs.ts";
import type { Shape } from "../analysis/shape.ts";
import { UserError } from "../project/errors.ts";
import { implementationOf } from "../workbench/toolbox.ts";
import { folderOf } from "../workbench/workspace.ts";
import { safeMessageOf } from "./secrets.ts";
import { findItem } from "./items.ts";
import type { LiveProject } from "./live-project.ts";
import type { Trial, Values } from "./protocol.ts";
import type { Requests } from "./requests.ts";

export async function tryTool(project: LiveProject, request: Requests["call"]): Promise<Trial> {
  const sources = project.sourcesFor(request);
  const workspace = sources.toolsModule === undefined ? project.workspace : await project.reopen();
  const tool = findItem(workspace, request.id, "tool", "output");
  const definition = await workspace.exported<ToolDefinition<unknown>>(tool, tool.exports.definition);
  if (tool.kind === "output" || (!tool.link && sources.toolsModule === undefined))
    return decode(definition, request.input);

  let result: (AgentEvent & { type: "tool_result" }) | undefined;
  let cause: string | undefined;
  // The loop decodes the arguments and words the result, so a script plays the model.
  const agent = new Agent<unknown>({
    model: scriptedModel([{ calls: [{ name: tool.name, args: request.input }] }, "Done."]),
    tools: [{ ...implement(definition, await implementationOf(tool, workspace, sources)), needsApproval: false }],
    onEvent: (event) => void (event.type === "tool_result" && (result = event)),
    onError: (error) => void (cause = safeMessageOf(error)),
  });
  const start = performance.now();
  await agent.run({ message: "Call it.", context: sources.caller });
  const { isError } = result!;
  const ms = performance.now() - start;
  return { label: "What the model reads", status: isError ? "error" : "ok", isError, body: textOf(result!), cause, ms };
}

/** With no code to run, there is still the decoder's verdict. */
function decode(definition: ToolDefinition<unknown>, input: Values): Trial {
  const trial = { label: "Decoded", cause: undefined, ms: undefined };
  try {
    return {
      ...trial,
      status: "valid",
      isError: false,
      body: JSON.stringify(definition.decode(JSON.stringify(input))),
    };
  } catch (error) {
    return { ...trial, status: "invalid", isError: true, body: safeMessageOf(error) };
  }
}

export async function tryRoute(project: LiveProject, request: Requests["request"]): Promise<Trial> {
  const { workspace } = project;
  const route = findItem(workspace, request.id, "route");
  const sources = project.sourcesFor(request);
  const className = workspace.fileOf(route).routes?.exports.class ?? "";
  const Routes = await workspace.exported<new (options: object) => HttpHandler>(route, className);
  let cause: string | undefined;
  const routes = new Routes({
    // Nobody is asked who calls a public route.
    db: sources.databases.as(route.isPublic ? { role: sources.role } : sources, {
      folder: folderOf(route),
      seed: sources.seed,
    }),
    auth: () => sources.caller ?? (route.link?.auth.length ? null : {}),
    onError: (error: HttpError) => void (cause = error.cause === undefined ? undefined : safeMessageOf(error.cause)),
  });

  const { target, ...init } = requestFor(route, request.input);
  const start = performance.now();
  const response = await routes.fetch(new Request(`http://localhost${target}`, init));
  return {
    label: `${init.method} ${target}`,
    status: `${response.status} ${STATUS_CODES[response.status] ?? ""}`,
    isError: !response.ok,
    body: await response.text(),
    cause,
    ms: performance.now() - start,
  };
}

/** A name that the route does not take is sent all the same, for the route to refuse. */
function requestFor({ address, inputs }: Route, input: Values) {
  const { method } = address;
  const rest = new Map(Object.entries(input));
  const path = address.path.replace(/\{(.+?)\}/g, (_, name: string) => {
    const text = String(rest.get(name) ?? "");
    // A URL would drop these, and so reach another route.
    if (/^\.{0,2}$/.test(text)) throw new UserError(`${name} is part of the path, so it cannot be empty or only dots`);
    rest.delete(name);
    return encodeURIComponent(text);
  });
  if (inputs.body.length > 0) {
    const body = JSON.stringify(Object.fromEntries(rest));
    return { target: path, method, body, headers: { "content-type": "application/json" } };
  }
  const query = new URLSearchParams();
  for (const [name, value] of rest) {
    const shape = inputs.query.find((field) => field.name === name)?.shape ?? { kind: "any" };
    for (const text of queryTexts(value, shape)) query.append(name, text);
  }
  return { target: query.size > 0 ? `${path}?${query}` : path, method };
}

function queryTexts(value: Json, shape: Shape): string[] {
  const textFor = (one: Json, own: Shape) => (typeof one === "string" && isPlainText(own) ? one : JSON.stringify(one));
  if (value === null) return [];
  if (shape.kind === "array" && Array.isArray(value)) return value.map((item) => textFor(item, shape.item));
  return [textFor(value, shape)];
}
