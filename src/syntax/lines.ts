// Decides what each line of a file is. That depends on the section it is in, since prompts and SQL may hold anything.
import type { Report } from "../diagnostics/diagnostic.ts";
import * as problems from "../diagnostics/catalogue/directives.ts";
import { closest, typoDistance } from "../diagnostics/suggest.ts";
import type { Directive, Line, Section } from "./ast.ts";
import { directivesIn, findDirective, isSectionKind, sectionsTaking } from "./directives.ts";
import type { Word } from "./source.ts";
import { restOf } from "./words.ts";

const directiveStart = /^(\s*)\.(#|\p{L}\S*)/u;

/** `.test` is left out: it is one letter from `.text`. */
const headersWorthAWarning = ["title", "tool", "output", "agent", "route"];

export interface LineContext {
  section: Section;
  inSql: boolean;
  /** Whether the file has had only blank lines and comments so far. */
  atTop: boolean;
  report: Report;
}

export function readLine(line: Word, context: LineContext): Line {
  const { start, end } = line;
  const plain = context.inSql ? "sql" : "text";
  const match = directiveStart.exec(line.text);
  if (!match) return { kind: line.text.trim() === "" ? "blank" : plain, start, end };
  if (match[2] === "#") return { kind: "comment", start, end };

  const keyword = { start: start + match[1]!.length, end: start + match[0].length };
  const directive: Directive = {
    kind: "directive",
    name: match[2]!,
    keyword,
    argument: restOf(line, keyword.end),
    start,
    end,
  };
  const kind = judge(directive, context);
  return kind === "directive" ? directive : { kind: kind === "text" ? plain : kind, start, end };
}

function judge(directive: Directive, { section, inSql, atTop, report }: LineContext): "directive" | "text" | "invalid" {
  const written = directive.name;
  const name = written.toLowerCase();
  const at = section.source.at(directive.keyword);
  const inPrompt = section.kind === "title";

  if (isSectionKind(name) || (!inSql && findDirective(name, section.kind))) {
    if (written !== name) {
      report(problems.wrongCase(at, written));
    } else if (inPrompt && !atTop && isSectionKind(name) && directive.keyword.start > directive.start) {
      report(problems.indentedHeader(at, name));
    }
    // Reading on as the author meant keeps one slip from causing more errors.
    directive.name = name;
    return "directive";
  }

  const homes = sectionsTaking(name);
  if (homes.length > 0) {
    const isLate = inSql && homes.includes(section.kind);
    report(isLate ? problems.afterSql(at, name) : problems.misplacedDirective(at, name, homes, section.kind));
    return "invalid";
  }

  if (inPrompt || inSql) {
    const meant = headersWorthAWarning.find((header) => typoDistance(name, header) === 1);
    if (meant && directive.argument.text) report(problems.almostHeader(at, written, meant));
    return "text";
  }

  const known = directivesIn(section.kind).map((info) => info.name);
  report(problems.unknownDirective(at, written, closest(name, known)));
  return "invalid";
}

/** A line of prose without the backslash of a leading `\.`. */
export function unescapeLine(text: string): string {
  return text.replace(/^(\s*)\\\./, "$1.");
}
