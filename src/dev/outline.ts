// A workspace as the page lists it.
import type { Route } from "../analysis/model.ts";
import { showAddress } from "../analysis/address.ts";
import type { Field, Shape } from "../analysis/shape.ts";
import { nameOf } from "../analysis/team.ts";
import { count, diagnosticJson, showPath } from "../cli/terminal.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { renderDiagnostic } from "../diagnostics/render.ts";
import { jsonSchemaOf } from "../emit/json-schema.ts";
import { folderOf, type Workspace } from "../workbench/workspace.ts";
import { fingerprintOf, idOf, shownIn, textOf, type Shown } from "./items.ts";
import type { Item, Outline, Problem } from "./protocol.ts";

export function outlineOf(workspace: Workspace, hasToolsModule: boolean): Pick<Outline, "items" | "problems"> {
  const shown = shownIn(workspace);
  const tests = workspace.files.flatMap((file) => file.tests);

  function itemOf(declaration: Shown): Item {
    const { kind, name, section } = declaration;
    const isItsTest = ({ subject }: (typeof tests)[number]) =>
      subject === declaration ||
      (subject.kind === "agent" && [subject.system, subject.user].some((prompt) => prompt === declaration));
    return {
      id: idOf(declaration),
      kind,
      name,
      description: section.description,
      file: showPath(section.source.path),
      line: section.source.position(section.start).line + 1,
      source: textOf(declaration),
      sample: tests.find(isItsTest)?.input ?? {},
      ...particularsOf(declaration),
    };
  }

  function particularsOf(declaration: Shown): Pick<Item, "facts" | "input" | "caller" | "isRunnable" | "agent"> {
    switch (declaration.kind) {
      case "prompt":
        return { facts: [], input: formOf(declaration.input) };
      case "output":
        return { facts: [], input: jsonSchemaOf(declaration.shape, "output") };
      case "tool": {
        const { link, needsApproval, shape } = declaration;
        const isRunnable = link !== undefined || hasToolsModule;
        return {
          facts: present(link && "SQL", needsApproval && "needs approval"),
          input: formOf(shape),
          isRunnable,
          ...(isRunnable && { caller: callerOf(declaration, link?.auth ?? []) }),
        };
      }
      case "route":
        return {
          facts: present(declaration.isPublic && "public"),
          input: formOf(requestShape(declaration)),
          caller: callerOf(declaration, declaration.link?.auth ?? []),
        };
      case "agent": {
        const { tools, output, maxTurns, serve, user } = declaration;
        const team = workspace.teamOf(declaration);
        const hasSql = [...team.tools.values()].some((used) => used.kind === "tool" && used.tool.link);
        return {
          facts: present(
            ...tools.map(nameOf),
            output && `returns ${output.name}`,
            maxTurns !== undefined && `at most ${count(maxTurns, "turn")}`,
            serve && showAddress(serve),
          ),
          input: formOf(team.input),
          ...((hasSql || hasToolsModule) && { caller: callerOf(declaration, team.caller.fields) }),
          agent: { hasUserPrompt: user !== undefined, fingerprint: fingerprintOf(declaration, workspace) },
        };
      }
    }
  }

  function callerOf(declaration: Shown, fields: Field[]): Item["caller"] & {} {
    const folder = folderOf(declaration);
    return {
      scope: showPath(folder),
      // Leaving a field out is how to try a caller who lacks it.
      schema: formOf({ kind: "object", fields: fields.map((field) => ({ ...field, optional: true })) }),
      sample: tests.find((test) => test.caller && folderOf(test) === folder)?.caller ?? {},
    };
  }

  return {
    items: shown.map(itemOf),
    problems: workspace.diagnostics.map((diagnostic) => problemOf(diagnostic, shown)),
  };
}

function problemOf(diagnostic: Diagnostic, shown: Shown[]): Problem {
  const { source, start } = diagnostic.location;
  const owner = shown.find(
    ({ section }) => section.source === source && section.start <= start && start <= section.end,
  );
  const excerpt = renderDiagnostic(diagnostic, { showPath }).split("\n").slice(1, -1).join("\n");
  return { ...diagnosticJson(diagnostic), excerpt, item: owner && idOf(owner) };
}

function requestShape({ inputs }: Route): Shape {
  return { kind: "object", fields: Object.values(inputs).flat() };
}

function formOf(shape: Shape) {
  return jsonSchemaOf(shape, "args");
}

function present(...facts: (string | false | undefined)[]): string[] {
  return facts.filter((fact) => typeof fact === "string");
}
