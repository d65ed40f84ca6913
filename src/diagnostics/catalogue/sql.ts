import type { Location } from "../../syntax/source.ts";
import { error, warning } from "../diagnostic.ts";
import { didYouMean } from "../suggest.ts";
import { oneOf } from "../words.ts";

// Schema and configuration

export const sharedQueryFile = error("AF401", (first: string, second: string) => ({
  message: `this file belongs to the packages \`${first}\` and \`${second}\`, whose schemas differ`,
  hint: "It can generate only one module, so list it in only one package.",
}));

export const noSchema = error("AF400", () => ({
  message: "this project has no SQL schema",
  hint: 'Name your migrations in agentflow.json, as in { "sql": { "schema": "db/migrations" } }, or in sqlc.yaml.',
}));

export const migrationFailed = error("AF402", (message: string, hint: string | undefined) => ({
  message: `this migration fails: ${message}`,
  hint: hint ?? "Migrations run in the order of their names, on an empty database.",
}));

export const unreadableCopy = error("AF403", () => ({
  message: "af reads `COPY ... FROM stdin` only as pg_dump writes it",
  hint: "Write the rows as an INSERT.",
}));

export const ambiguousSchema = error("AF404", (packages: string[]) => ({
  message: `this query could run on the schema of ${oneOf(packages)}`,
  hint: "Add this .af file's folder to the `queries` of the package that it belongs to.",
}));

// Queries

export const badQueryHeader = error("AF410", () => ({
  message: "a query's header needs a name and a command",
  hint: "Write it as `-- name: GetTodo :one`.",
}));

export const unknownCommand = error(
  "AF411",
  (word: string, known: readonly string[], suggestion: string | undefined) => ({
    message: `\`${word}\` is not a command that works here`,
    ...didYouMean(suggestion, `Use one of ${known.map((command) => `:${command}`).join(", ")}.`),
  }),
);

export const noLastId = error("AF412", () => ({
  message: "Postgres has no last insert id",
  hint: "Use `:one` and end the statement with `RETURNING id`.",
}));

export const unnamedStatement = error("AF413", () => ({
  message: "this statement has no name, and a query is one statement",
  hint: "Give it a header of its own, such as `-- name: GetTodo :one`, or join statements with WITH.",
}));

export const emptyQuery = error("AF414", () => ({
  message: "this query has no SQL",
  hint: "Write the statement on the lines below.",
}));

export const duplicateQuery = error("AF415", (name: string, first: Location) => ({
  message: `two queries would both generate \`${name}\``,
  hint: "Rename one of them.",
  related: { location: first, label: "the other one" },
}));

export const queryRejected = error("AF416", (message: string, hint: string | undefined) => ({
  message,
  hint: hint ?? "This is Postgres's answer, on the schema that your migrations make.",
}));

export const untypedParam = error("AF417", (written: string) => ({
  message: `Postgres cannot tell the type of \`${written}\``,
  hint: `Cast it, as in \`${written}::text\`.`,
}));

export const skippedParam = error("AF418", (number: number) => ({
  message: `this query never uses \`$${number}\``,
  hint: "Number parameters from $1 with no gaps, or name them, as in `@id`.",
}));

export const badMacro = error("AF419", (name: string, suggestion: string | undefined) => ({
  message: `\`sqlc.${name}\` is not a macro applied to one name`,
  hint: suggestion
    ? `Write it as \`sqlc.${suggestion}(name)\`.`
    : "The macros are `sqlc.arg(name)`, `sqlc.narg(name)` and `sqlc.embed(table)`.",
}));

export const sliceMacro = error("AF420", (name: string) => ({
  message: "`sqlc.slice` is for databases that have no arrays",
  hint: `Write \`= ANY(@${name})\` in place of \`IN (sqlc.slice(${name}))\`.`,
}));

export const ambiguousAt = error("AF421", (name: string) => ({
  message: `\`<@${name}\` could be an operator or a parameter`,
  hint: `Write \`< @${name}\` for "less than the parameter", or \`<@ ${name}\` for "contained in".`,
}));

export const noRowsReturned = error("AF422", (command: string) => ({
  message: `a \`:${command}\` query must return rows`,
  hint: "Add `RETURNING`, or use `:exec` or `:execrows`.",
}));

export const badCopyFrom = error("AF423", () => ({
  message: "`:copyfrom` needs a plain INSERT of one row of parameters",
  hint: "Write `INSERT INTO t (a, b) VALUES (@a, @b)`, or use `:batchexec`.",
}));

export const copyQuery = error("AF424", () => ({
  message: "COPY cannot be a query",
  hint: "Load rows with an INSERT marked `:copyfrom`, and read them with a SELECT.",
}));

export const badEmbed = error("AF425", () => ({
  message: "af cannot tell which columns this `sqlc.embed` stands for",
  hint: "Use it in the outermost SELECT or RETURNING list, on a table, view or subquery.",
}));

export const unknownOverride = error("AF426", (name: string, suggestion: string | undefined) => ({
  message: `this query has no column or parameter \`${name}\``,
  ...didYouMean(suggestion, "List names, as in `-- not null: total, tags[]`. `[]` stands for an array's items."),
}));

export const queryTooDeep = error("AF427", () => ({
  message: "this query nests too deeply for embedded Postgres",
  hint: "Replace a long chain of operators or UNIONs with a list, as in `IN (...)` or `VALUES`.",
}));

// Tools and routes

export const unknownQuery = error("AF440", (name: string, suggestion: string | undefined) => ({
  message: `there is no query \`${name}\``,
  ...didYouMean(suggestion, "Query files are those under `queries` in agentflow.json or sqlc.yaml."),
}));

export const ambiguousQuery = error("AF441", (name: string, choices: string[], other: Location) => ({
  message: `more than one query is called \`${name}\``,
  hint: choices.length > 0 ? `Write ${oneOf(choices)}.` : "Rename one of them.",
  related: { location: other, label: "one of them" },
}));

export const unknownQueryFile = error("AF442", (path: string) => ({
  message: `\`${path}\` is not one of this project's query files`,
  hint: "The path is relative to this file, and must be under `queries` in agentflow.json or sqlc.yaml.",
}));

export const unclearQuery = error("AF443", (path: string, names: string[]) => ({
  message: `\`${path}\` has ${names.length} queries, and none is named after this tool`,
  hint: `Name one, as in \`.sqlc ${path} ${names[0] ?? "GetTodo"}\`.`,
}));

export const unservableCommand = error("AF444", (name: string, command: string) => ({
  message: `\`${name}\` is a \`:${command}\` query`,
  hint: "Tools and routes run `:one`, `:many`, `:exec` and `:execrows` queries.",
}));

export const unknownAuth = error("AF445", (name: string, suggestion: string | undefined) => ({
  message: `the query has no argument \`${name}\`, so \`.auth\` would restrict nothing`,
  ...didYouMean(suggestion, `Use \`@${name}\` in the query, as in \`WHERE ${name} = @${name}\`.`),
}));

export const openTwin = error("AF446", (twin: string, name: string) => ({
  message: `\`${name}\` comes from the caller, but anyone can set \`${twin}\``,
  hint: `Write \`@${name}\` in both places, or give the other argument a name that says what it is.`,
}));

export const openElsewhere = warning("AF447", (name: string, other: Location) => ({
  message: `anyone can set \`${name}\` here, though elsewhere it comes from the caller`,
  hint: `Add \`.auth ${name}\`. If it is meant to be open, give it another name in the query.`,
  related: { location: other, label: "it comes from the caller here" },
}));

export const authIsInput = error("AF448", (name: string) => ({
  message: `\`${name}\` comes from the caller, so it cannot also be an input`,
  hint: "Remove it here, or from `.auth`.",
}));

export const unknownQueryParam = error("AF449", (name: string, suggestion: string | undefined) => ({
  message: `the query has no argument \`${name}\``,
  ...didYouMean(suggestion, `Use \`@${name}\` in the query, or remove this.`),
}));

export const paramDoesNotFit = error("AF450", (name: string, wanted: string) => ({
  message: `the query needs \`${name}\` to be ${wanted}`,
  hint: "`.param` can describe an argument or narrow its type, but not change it.",
}));

export const neverEmpty = error("AF451", (command: string) => ({
  message: `\`.empty\` never applies to a \`:${command}\` query`,
  hint: "It words the failure when `:one` finds no row or `:execrows` changes none.",
}));

export const conflictingAuth = error("AF453", (name: string, other: Location) => ({
  message: `the caller's \`${name}\` has another type here than elsewhere in this file`,
  hint: "Cast the argument in one of the queries, or give it another name.",
  related: { location: other, label: "its other use" },
}));

export const needsQuery = error("AF454", (directive: string) => ({
  message: `\`.${directive}\` does nothing on a tool that has no query`,
  hint: "Add `.sql` or `.sqlc`. A tool written in TypeScript reads its caller from `ctx.context`.",
}));

export const twoQueries = error("AF455", () => ({
  message: "a tool runs one query, but this one has both `.sql` and `.sqlc`",
  hint: "Remove one of them.",
}));

export const conflictingSpellings = error("AF452", (first: string, second: string) => ({
  message: `\`${first}\` and \`${second}\` count as one argument, but are not declared alike`,
  hint: "Spell both the same, or give them different names.",
}));
