// The declarations that the page shows, and the ids that it knows them by.
import { createHash } from "node:crypto";
import { HttpError } from "agentflow/http";
import type { Agent, Declaration, Output, Prompt, Tool } from "../analysis/model.ts";
import { promptsOf } from "../analysis/team.ts";
import { showPath } from "../cli/terminal.ts";
import { jsonSchemaOf } from "../emit/json-schema.ts";
import type { Workspace } from "../workbench/workspace.ts";

export type Shown = Exclude<Declaration, { kind: "type" }>;

export function shownIn({ files }: Workspace): Shown[] {
  return files.flatMap(({ declarations }) => declarations.filter((declaration) => declaration.kind !== "type"));
}

export function idOf({ kind, name, section }: Shown): string {
  return `${showPath(section.source.path)}/${kind}/${name}`;
}

export function findItem<Kind extends Shown["kind"]>(workspace: Workspace, id: string, ...kinds: Kind[]) {
  const found = shownIn(workspace).find((declaration) => idOf(declaration) === id);
  if (!found || (kinds.length > 0 && !kinds.includes(found.kind as Kind)))
    throw new HttpError(404, "the project has no such declaration");
  return found as Shown & { kind: Kind };
}

export function textOf({ section }: Shown): string {
  return section.source.slice(section).trimEnd();
}

/** Changes with anything in the files that a model is sent, after which a chat no longer replays. */
export function fingerprintOf(leader: Agent, workspace: Workspace): string {
  const agents = [...workspace.teamOf(leader).agents.values()];
  const prompts = new Set<Prompt>(agents.flatMap(promptsOf));
  for (const prompt of prompts) for (const included of prompt.includes.values()) prompts.add(included);
  const described = agents.flatMap(({ tools, output }): (Tool | Output)[] => [
    ...tools.flatMap((used) => (used.kind === "tool" ? used.tool : [])),
    ...(output ? [output] : []),
  ]);
  const parts = [
    [...agents, ...prompts, ...described].map(textOf),
    described.map(({ shape }) => jsonSchemaOf(shape, "args")),
  ];
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}
