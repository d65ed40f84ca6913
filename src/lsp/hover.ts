import { basename } from "node:path";
import { MarkupKind, type Hover } from "vscode-languageserver";
import type { Directory } from "../analysis/directory.ts";
import type { Agent, Declaration } from "../analysis/model.ts";
import { checkQueryFile, type Query } from "../analysis/query.ts";
import { paramsShape, rowShape } from "../analysis/sql-shape.ts";
import { nameOf } from "../analysis/team.ts";
import { isOptional, shapeOf } from "../analysis/variables.ts";
import { directiveNamed, type Section } from "../syntax/ast.ts";
import { findDirective, type DirectiveInfo } from "../syntax/directives.ts";
import type { Span } from "../syntax/source.ts";
import { scalars } from "../syntax/type.ts";
import { codeBlock, fieldLines, inlineFields, operatorMeanings, paragraphs, typeMeanings } from "./describe.ts";
import { shapeDeclaredBy, type Meaning } from "./meaning.ts";
import { occurrenceAt } from "./occurrences.ts";
import { rangeOf, touches } from "./positions.ts";
import { linkOf } from "./queries.ts";
import { tagsOf } from "./scopes.ts";
import { declarationOf, sectionAt, type AfView, type QueryFileView, type View } from "./view.ts";

type Note = [span: Span, markdown: string | undefined];

export function hoverAt(view: View, offset: number): Hover | undefined {
  const notes = "file" in view ? notesAround(view, offset) : queryNotes(view);
  const [span, value] = notes.find(([candidate]) => touches(candidate, offset)) ?? [];
  return span && value
    ? { range: rangeOf(view.source.at(span)), contents: { kind: MarkupKind.Markdown, value } }
    : undefined;
}

function notesAround(view: AfView, offset: number): Note[] {
  const occurrence = occurrenceAt(view, offset);
  if (occurrence) return [[occurrence.location, describeMeaning(occurrence.meaning, view.directory)]];
  const section = sectionAt(view, offset);
  return section ? keywordNotes(section, view.directory) : [];
}

function queryNotes({ queryFile, sql }: QueryFileView): Note[] {
  return checkQueryFile(queryFile, sql).queries.map((query) => {
    const params = paramsShape(query.typed.params, query.int8).fields.flatMap(fieldLines);
    return [query.location, paragraphs(params.length > 0 ? "Takes:" : "", codeBlock(params), describeResult(query))];
  });
}

function describeResult({ name, command, typed, int8, exports }: Query): string {
  if (!exports.row) return `\`${name} :${command}\` returns no rows.`;
  const columns = rowShape(typed.columns, int8).fields.flatMap(fieldLines);
  return paragraphs(`\`${name} :${command}\` returns \`${exports.row}\`:`, codeBlock(columns));
}

const origins = {
  input: "the model",
  caller: "the caller",
  path: "the path",
  query: "the query string",
  body: "the body",
};

/** Where each of the query's arguments comes from, and what it returns. */
function describeLink(declaration: Declaration): string | undefined {
  const link = linkOf(declaration);
  if (!link) return undefined;
  const bindings = declaration.kind === "route" ? declaration.args : link.bindings;
  const lines = new Set(bindings.map(({ field, from }) => `- \`${field.name}\` comes from ${origins[from]}`));
  return paragraphs([...lines].join("\n"), describeResult(link.query));
}

function describeDirective({ usage, summary }: DirectiveInfo): string {
  return paragraphs(codeBlock([usage]), summary);
}

function describeMeaning(meaning: Meaning, directory: Directory): string {
  switch (meaning.kind) {
    case "section":
      return describeDeclaration(declarationOf(meaning.section, directory)!);
    case "field":
      return paragraphs(codeBlock(fieldLines(meaning.field)), meaning.field.description);
    case "variable": {
      const { variable } = meaning;
      const field = { name: variable.label, shape: shapeOf(variable), optional: isOptional(variable) };
      return variable.opaque
        ? `\`${variable.label}\` has the type that TypeScript gives it.`
        : codeBlock(fieldLines(field));
    }
    case "alias": {
      const field = { name: meaning.loop.alias!.text, shape: shapeOf(meaning.item), optional: false };
      return paragraphs(codeBlock(fieldLines(field)), `Each item of \`${meaning.loop.path.text}\`.`);
    }
    case "query":
      return linkOf(meaning.user) ? describeDeclaration(meaning.user) : codeBlock([meaning.query.text], "sql");
    case "export":
      return `\`${meaning.name}\` is exported by \`${basename(meaning.path)}\`.`;
  }
}

function describeDeclaration(declaration: Declaration): string {
  const { section } = declaration;
  const shape = shapeDeclaredBy(declaration);
  const details =
    declaration.kind === "agent" ? agentLines(declaration) : shape ? inlineFields(shape).flatMap(fieldLines) : [];
  const exported = Object.values<string>(declaration.exports).map((name) => `\`${name}\``);
  return paragraphs(
    codeBlock([`.${section.kind} ${section.name.text}`, ...details]),
    section.description,
    describeLink(declaration),
    exported.length > 0 ? `Generates ${exported.join(", ")}.` : "",
  );
}

/** What the agent ends up with, defaults included. */
function agentLines({ system, user, tools, output }: Agent): string[] {
  const toolNames = tools.map(nameOf);
  const settings = {
    system: system?.name,
    user: user?.name,
    tools: toolNames.join(", ") || "none",
    returns: output?.name,
  };
  return Object.entries(settings).flatMap(([directive, value]) => (value ? `.${directive} ${value}` : []));
}

/** Notes on a section's directives, types and operators. */
function keywordNotes(section: Section, directory: Directory): Note[] {
  const typeNote = (type: Span): Note => {
    const name = /\p{L}\w*/u.exec(section.source.slice(type))?.[0] ?? "";
    return [type, typeMeanings.get(scalars.get(name) ?? name)];
  };
  const notes: Note[] = section.fields.flatMap(({ type }) => (type ? [typeNote(type)] : []));
  for (const line of [section.header, ...section.lines]) {
    if (line?.kind === "directive")
      notes.push([line.keyword, describeDirective(findDirective(line.name, section.kind)!)]);
  }
  const declaration = declarationOf(section, directory);
  const link = linkOf(declaration);
  if (declaration?.kind === "route") notes.push([section.name, describeDeclaration(declaration)]);
  if (link?.isInline) notes.push([directiveNamed(section, "sql")!.argument, describeResult(link.query)]);
  for (const { node } of declaration?.kind === "prompt" ? tagsOf(declaration) : []) {
    if (node.type) notes.push(typeNote(node.type));
    if (node.kind !== "condition" || !node.comparison) continue;
    const { operator, operatorSpan, operand } = node.comparison;
    const test = `\`${node.path.text}\` ${operatorMeanings[operator]} \`${section.source.slice(operand)}\``;
    notes.push([operatorSpan, `True when ${test}.`]);
  }
  return notes;
}
