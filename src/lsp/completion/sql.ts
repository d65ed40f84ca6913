// Completion of tables, columns and arguments in a query.
import { CompletionItemKind } from "vscode-languageserver";
import type { TableSummary } from "../../sql/model.ts";
import { nameOf, quoteName, tokenize, type Token } from "../../sql/tokens.ts";
import type { Location } from "../../syntax/source.ts";
import { ending, type Choice, type Completion } from "./choices.ts";

const beforeTable = /^(?:from|join|into|update|table)$/i;

/** `query` may end before the cursor, as its trailing spaces are not part of it. */
export function completeSql(
  query: Location,
  offset: number,
  tables: TableSummary[],
  argumentNames: string[],
): Completion {
  const text = query.source.text.slice(query.start, Math.max(query.end, offset));
  const at = offset - query.start;
  const tokens = tokenize(text);
  const typed = ending(text.slice(Math.max(0, at - 100), at), /[\p{L}\p{N}_]*$/u);
  const current = tokens.find(({ start, end }) => start < at && at <= end);
  if (current?.kind === "string" || current?.kind === "comment") return { typed, choices: [] };

  const [previous, owner] = tokens.filter(({ end }) => end <= at - typed.length).reverse();
  if (previous?.text.endsWith("@") && previous.end === at - typed.length) {
    const used = tokens.filter((token, index) => token !== current && tokens[index - 1]?.text.endsWith("@"));
    const names = [...argumentNames, ...used.filter(({ kind }) => kind === "word").map(nameOf)];
    return { typed, choices: names.map((label) => ({ label, kind: CompletionItemKind.Variable })) };
  }
  if (previous && beforeTable.test(previous.text)) return { typed, choices: tables.map(qualifiedTable) };

  const named = tablesNamedIn(tokens, tables);
  if (previous?.text === "." && owner) {
    const table = named.get(identifierOf(owner));
    const inSchema = tables.filter(({ schema }) => schema === identifierOf(owner));
    return { typed, choices: table ? columnsOf(table) : inSchema.map(tableChoice) };
  }
  const inScope = named.size > 0 ? [...named.values()] : tables;
  return { typed, choices: inScope.flatMap(columnsOf) };
}

/** The tables that a query reads or writes, by name and by alias. */
function tablesNamedIn(tokens: Token[], tables: TableSummary[]): Map<string, TableSummary> {
  const named = new Map<string, TableSummary>();
  for (const [index, token] of tokens.entries()) {
    const schema = index > 1 && tokens[index - 1]!.text === "." ? identifierOf(tokens[index - 2]!) : undefined;
    const lead = tokens[index - (schema ? 3 : 1)]?.text ?? "";
    if (!beforeTable.test(lead) && !/^(?:,|using)$/i.test(lead)) continue;
    const table = tables.find((other) => other.name === identifierOf(token) && other.schema === (schema ?? "public"));
    if (!table) continue;
    const alias = tokens[index + (tokens[index + 1]?.text.toLowerCase() === "as" ? 2 : 1)];
    named.set(table.name, table);
    if (alias) named.set(identifierOf(alias), table);
    if (/^into$/i.test(lead)) named.set("excluded", table);
  }
  return named;
}

function identifierOf(token: Token): string {
  return token.kind === "quoted" ? nameOf(token) : token.text.toLowerCase();
}

function spelled(name: string): string {
  return /^[\p{Ll}_][\p{Ll}\d_]*$/u.test(name) ? name : quoteName(name);
}

function tableChoice({ name, columns }: TableSummary): Choice {
  return {
    label: spelled(name),
    kind: CompletionItemKind.Struct,
    detail: columns.map((column) => column.name).join(", "),
  };
}

function qualifiedTable(table: TableSummary): Choice {
  const choice = tableChoice(table);
  return table.schema === "public" ? choice : { ...choice, label: `${spelled(table.schema)}.${choice.label}` };
}

function columnsOf(table: TableSummary): Choice[] {
  return table.columns.map(({ name, type, nullable }) => ({
    label: spelled(name),
    kind: CompletionItemKind.Field,
    detail: `${type}${nullable ? "" : " not null"}, in ${table.name}`,
  }));
}
