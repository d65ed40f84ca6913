// What a model, a provider and the compiler make of a declaration.
import { userMessage } from "agentflow/agent";
import { estimateTokens } from "agentflow/compact";
import type { OutputDefinition, ToolDefinition } from "agentflow/tool";
import { promptsOf } from "../analysis/team.ts";
import { showPath } from "../cli/terminal.ts";
import { outputPathOf } from "../emit/header.ts";
import { renderPrompt } from "../workbench/build-agent.ts";
import { requireFit } from "../workbench/inputs.ts";
import type { Workspace } from "../workbench/workspace.ts";
import { safeMessageOf } from "./secrets.ts";
import { findItem } from "./items.ts";
import type { LiveProject } from "./live-project.ts";
import { piecesOf } from "./marks.ts";
import type { Answers, ProviderSchema, RenderedPrompt } from "./protocol.ts";
import type { Requests } from "./requests.ts";

export async function preview(project: LiveProject, { id, input }: Requests["render"]): Promise<RenderedPrompt[]> {
  const workspace = await project.marked();
  const subject = findItem(workspace, id, "prompt", "agent");
  // Errors in the file come before any in the values that are checked against it.
  await workspace.exported(subject, subject.exports.class);
  requireFit(input, subject.kind === "prompt" ? subject.input : workspace.teamOf(subject).input);

  const rendering = (subject.kind === "prompt" ? [subject] : promptsOf(subject)).map(async (prompt) => {
    const pieces = piecesOf(await renderPrompt(prompt, workspace, input));
    const tokens = estimateTokens([userMessage(pieces.map(({ text }) => text).join(""))]);
    if (subject.kind === "prompt") return { label: "Rendered", pieces, tokens };
    return { label: `${prompt === subject.system ? "System" : "First message"}: ${prompt.name}`, pieces, tokens };
  });
  return Promise.all(rendering);
}

export async function schemasOf(workspace: Workspace, id: string): Promise<ProviderSchema[]> {
  const declaration = findItem(workspace, id, "tool", "output");
  type Definition = ToolDefinition<unknown> | OutputDefinition<unknown>;
  const definition = await workspace.exported<Definition>(declaration, declaration.exports.definition);
  const forms = {
    Anthropic: () => definition.anthropic(),
    OpenAI: () => definition.openai(),
    Gemini: () => definition.gemini(),
    "JSON Schema": () => definition.schema,
  };
  return Object.entries(forms).map(([provider, form]) => {
    try {
      return { provider, text: JSON.stringify(form(), null, 2), isRefused: false };
    } catch (error) {
      return { provider, text: safeMessageOf(error), isRefused: true };
    }
  });
}

export async function generatedCodeOf(workspace: Workspace, id: string): Promise<Answers["code"]> {
  const declaration = findItem(workspace, id);
  const path = outputPathOf(declaration.section.source.path);
  const text = (await workspace.generatedCode(path)) ?? "";
  const names = Object.values((declaration.kind === "route" && declaration.link?.query.exports) || declaration.exports);
  const first = [...text.matchAll(/^export \w+ ([^\s<(:]+)/gm)].find(([, name]) => names.includes(name!));
  return { file: showPath(path), text, start: first?.index ?? 0 };
}
