// Gathers what each file shows, then settles what spans files: named schemas and the queries behind handlers.
import { entry } from "../analysis/directory.ts";
import type { Span } from "../syntax/source.ts";
import { detect } from "./detect.ts";
import { findHandlers, kindOfHandler } from "./detectors/handlers.ts";
import { closest, isFunction } from "./nodes.ts";
import { findSqlVariables } from "./queries.ts";
import { QueryFunctions } from "./query-functions.ts";
import { declaredSchemas, importedName, schemaFor } from "./schemas.ts";
import type { Candidate, Lines } from "./site.ts";
import { stepsOf, type Step } from "./steps.ts";
import type { Tree } from "./tree.ts";

export class Findings {
  readonly #candidates: Candidate[] = [];
  readonly #handlers: { name: string; lines: Lines; steps: Step[] }[] = [];
  /** The schemas declared at the top of a file, which other files can import. */
  readonly #schemas = new Map<string, Lines[]>();
  readonly #queryFunctions = new QueryFunctions();

  addGenerated(tree: Tree): void {
    this.#queryFunctions.addFrom(tree, findSqlVariables(tree));
    this.#queryFunctions.addConstantsFrom(tree);
  }

  add(tree: Tree): void {
    const variables = findSqlVariables(tree);
    this.#queryFunctions.addFrom(tree, variables);
    for (const { name, node } of findHandlers(tree)) {
      this.#handlers.push({ name, lines: linesOf(node, tree), steps: stepsOf(node, tree, variables) });
    }

    const schemas = declaredSchemas(tree);
    for (const { name, node } of schemas) {
      if (!closest(node, isFunction)) entry(this.#schemas, name, () => []).push(linesOf(node, tree));
    }
    for (const { spans, schema, ...match } of detect(tree)) {
      const local = schema && schemaFor(schema, schemas);
      const ranges = [...spans, ...(local ? [local] : [])].map((span) => linesOf(span, tree));
      this.#candidates.push({
        ...match,
        ranges,
        importedSchema: schema && !local ? importedName(schema, tree) : undefined,
      });
    }
  }

  /** Call this after the last file. */
  candidates(): Candidate[] {
    const handlers = this.#handlers.flatMap(({ name, lines, steps }) => {
      const kind = kindOfHandler(this.#queryFunctions.resolve(steps));
      return kind ? [{ kind, name, ranges: [lines] }] : [];
    });
    const others = this.#candidates.map((candidate) => {
      const declared = this.#schemas.get(candidate.importedSchema ?? "");
      return declared?.length === 1 ? { ...candidate, ranges: [...candidate.ranges, ...declared] } : candidate;
    });
    return [...others.filter(({ ranges }) => ranges.length > 0), ...handlers];
  }
}

function linesOf({ start, end }: Span, { file, source }: Tree): Lines {
  return { file, first: source.position(start).line + 1, last: source.position(end).line + 1 };
}
