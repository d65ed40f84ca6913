// Enough to colour a file in an editor that has no grammar for it.
import { SemanticTokensBuilder, type SemanticTokens } from "vscode-languageserver";
import { tokenize } from "../sql/tokens.ts";
import type { FieldSyntax, Literal, Section } from "../syntax/ast.ts";
import type { SectionKind } from "../syntax/directives.ts";
import { testOperators } from "../syntax/expectation.ts";
import type { Span, Word } from "../syntax/source.ts";
import { tokensOf } from "../syntax/test.ts";
import { parseLiteral, wordAt, wordsOf } from "../syntax/words.ts";
import type { Meaning } from "./meaning.ts";
import { occurrencesIn } from "./occurrences.ts";
import { tagsOf, type TagNode } from "./scopes.ts";
import type { AfView } from "./view.ts";

// prettier-ignore
export const tokenTypes = [
  "keyword", "comment", "operator", "string", "number", "regexp", "type", "enumMember",
  "class", "function", "variable", "parameter", "property",
] as const;

export type TokenType = (typeof tokenTypes)[number];
export type Painted = [span: Span, type: TokenType];

const sectionTokens: Partial<Record<SectionKind, TokenType>> = { title: "class", output: "type", type: "type" };

export function semanticTokensOf({ source, file, directory }: AfView): SemanticTokens {
  const tags = file.declarations.flatMap((declaration) => (declaration.kind === "prompt" ? tagsOf(declaration) : []));
  // Of two that start together, the earlier in this list wins.
  const painted = [
    ...occurrencesIn(file, directory).map(({ location, meaning }): Painted => [location, tokenFor(meaning)]),
    ...file.syntax.sections.flatMap(paintSection),
    ...tags.flatMap(({ node }) => paintTag(node, source.text)),
  ];
  const builder = new SemanticTokensBuilder();
  let paintedUpTo = 0;
  for (const [span, type] of painted.sort(([a], [b]) => a.start - b.start)) {
    if (span.start < paintedUpTo) continue;
    paintedUpTo = span.end;
    // Few editors take a token of several lines.
    for (const { start, end } of wordsOf(wordAt(span.start, source.slice(span)), /[^\n]+/g)) {
      const { line, character } = source.position(start);
      builder.push(line, character, end - start, tokenTypes.indexOf(type), 0);
    }
  }
  return { data: builder.build().data };
}

function tokenFor(meaning: Meaning): TokenType {
  if (meaning.kind === "section") return sectionTokens[meaning.section.kind] ?? "function";
  return ({ field: "property", query: "function", variable: "variable", alias: "parameter", export: "type" } as const)[
    meaning.kind
  ];
}

function paintSection(section: Section): Painted[] {
  const painted = section.fields.flatMap((field) => paintField(field, section));
  if (section.sql) painted.push(...paintSql(section.sql));
  for (const line of [section.header, ...section.lines]) {
    if (line?.kind === "comment") painted.push([line, "comment"]);
    if (line?.kind !== "directive") continue;
    painted.push([line.keyword, "keyword"]);
    if (/^\d+$/.test(line.argument.text)) painted.push([line.argument, "number"]);
    if (line.name === "route" || line.name === "serve") painted.push(...paintAddress(line.argument));
    if (line.name === "test") painted.push([line.argument, "function"]);
    if (line.name === "expect") painted.push(...tokensOf(line.argument).flatMap(paintExpectationWord));
    if (line.name === "sql") painted.push([line.argument, "enumMember"]);
  }
  return painted;
}

function paintExpectationWord(word: Word): Painted[] {
  const literal = parseLiteral(word);
  if (literal) return [paintLiteral(literal)];
  if (word.text.startsWith("/")) return [[word, "regexp"]];
  return testOperators.some((operator) => operator === word.text) ? [[word, "operator"]] : [];
}

function paintAddress(argument: Word): Painted[] {
  const methods = wordsOf(argument, /^[A-Z]+/g).map((method): Painted => [method, "enumMember"]);
  const outsideBraces = wordsOf(argument, /[/}][^\s{]*\{?/g).map((piece): Painted => [piece, "string"]);
  return [...methods, ...outsideBraces];
}

const sqlKeywords = new Set(
  `all and any as asc between by case conflict cross default delete desc distinct do else end except exists false filter
   for from full group having ilike in inner insert intersect into is join lateral left like limit not nothing null
   offset on or order outer over partition recursive returning right select set then true union update using values
   when where with`.split(/\s+/),
);

function paintSql(sql: Word): Painted[] {
  return tokenize(sql.text).flatMap(({ kind, text, start }): Painted[] => {
    const span = wordAt(sql.start + start, text);
    if (kind === "string" || kind === "comment") return [[span, kind]];
    if (sqlKeywords.has(text.toLowerCase()) && !/[@.]/.test(sql.text[start - 1] ?? "")) return [[span, "keyword"]];
    return /^\d/.test(text) ? [[span, "number"]] : [];
  });
}

const typeParts = /"(?:[^"\\]|\\.)*"|\/.+\/|-?\d+(?:\.\d+)?|\p{L}[\p{L}\p{N}_-]*/gu;

function paintField({ path, type, default: value }: FieldSyntax, { source }: Section): Painted[] {
  const parts = type ? wordsOf(wordAt(type.start, source.slice(type)), typeParts) : [];
  const typeName = parts.find(({ text }) => /^\p{L}/u.test(text));
  const painted = parts.map((part): Painted => {
    if (part === typeName) return [part, "type"];
    if (/^[-\d]/.test(part.text)) return [part, "number"];
    return [part, part.text[0] === "/" ? "regexp" : part.text[0] === '"' ? "string" : "enumMember"];
  });
  painted.push(...path.map((step): Painted => [step, "property"]));
  return value ? [...painted, paintLiteral(value)] : painted;
}

function paintLiteral(literal: Literal): Painted {
  const type = typeof literal.value;
  return [literal, type === "string" || type === "number" ? type : "keyword"];
}

function paintTag(node: TagNode, text: string): Painted[] {
  const painted = paintBrackets(node);
  if (node.kind !== "variable" && node.close)
    painted.push(...paintBrackets({ start: node.close.start - "</".length, end: node.close.end + ">".length }));
  if (node.kind === "loop") {
    const { type, alias } = node;
    if (type) painted.push([type.element.kind === "scalar" ? type : { ...type, end: type.element.name.start }, "type"]);
    if (type?.element.kind === "name") painted.push([type.element.name, "type"]);
    if (alias) painted.push([wordAt(text.lastIndexOf("as", alias.start - "as".length), "as"), "keyword"]);
  } else if (node.type) {
    painted.push([node.type, "type"]);
  }
  if (node.kind === "condition") {
    const { comparison, otherwise } = node;
    if (otherwise) painted.push([otherwise.tag, "keyword"]);
    if (comparison) painted.push([comparison.operatorSpan, "operator"]);
    if (comparison && "value" in comparison.operand) painted.push(paintLiteral(comparison.operand));
  }
  return painted;
}

function paintBrackets({ start, end }: Span): Painted[] {
  return [
    [{ start, end: start + 2 }, "keyword"],
    [{ start: end - 1, end }, "keyword"],
  ];
}
