// Decides what each line of a file is. That depends on the section it is in, since prompts and SQL may hold anything.
import type { Report } from "../diagnostics/diagnostic.ts";
import * as problems from "../diagnostics/catalogue/directives.ts";
import { closest, typoDistance } from "../diagnostics/suggest.ts";
import type { Directive, Line, Section } from "./ast.ts";
import { directivesIn, findDirective, isSectionKind, sectionsTaking, takesArgument } from "./directives.ts";
import type { Word } from "./source.ts";
import { restOf, wordAt } from "./words.ts";

const directiveStart = /^(\s*)\.(#|\p{L}\S*)/u;

/** A directive's name after a dot that is doubled, spaced or from another keyboard, or beside invisible characters. */
const damagedStart = /^[\s\p{Cf}]*(?:\.\.?|[,。．])[\s\p{Cf}]*([a-z]+)(?=\s|$)/u;
const hiddenStart = /^[\s\p{Cf}]*\.\p{Cf}*([a-z]+)(?=\s|$)/u;
/** The directives whose loss would lift a guard, without their dot. */
const dotlessGuard = /^\s*(approve(?=\s*$)|auth(?=\s+\w+(?:\s*,\s*\w+)*\s*$))/;

/** What a slip in a prompt may have meant. `.test` and `.type` are left out: words such as `.text` are too near. */
const worthAWarning = ["title", "tool", "output", "agent", "route", "include", "trim", "cache"];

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
  if (!match) {
    if (line.text.trim() === "") return { kind: "blank", start, end };
    return { kind: isDamagedDirective(line, context) ? "invalid" : plain, start, end };
  }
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

function isDamagedDirective(line: Word, { section, inSql, report }: LineContext): boolean {
  const isVerbatim = inSql || section.kind === "title";
  const startsParagraph = section.lines.at(-1)?.kind !== "text";
  const match = isVerbatim
    ? hiddenStart.exec(line.text)
    : (damagedStart.exec(line.text) ?? (startsParagraph ? dotlessGuard.exec(line.text) : null));
  if (!match || !findDirective(match[1]!, section.kind)) return false;
  report(problems.damagedDirective(section.source.at(wordAt(line.start, match[0])), match[1]!));
  return true;
}

function judge(directive: Directive, { section, inSql, atTop, report }: LineContext): "directive" | "text" | "invalid" {
  const written = directive.name;
  const name = written.toLowerCase();
  const at = section.source.at(directive.keyword);
  const inPrompt = section.kind === "title";

  if (name === "title" && /[{}]|<[!?*]/.test(directive.argument.text)) {
    report(problems.markupInTitle(section.source.at(directive.argument)));
    return "invalid";
  }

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
    const meant = worthAWarning.find((candidate) => resembles(directive, candidate));
    if (meant) report(problems.almostDirective(at, written, meant));
    return "text";
  }

  const known = directivesIn(section.kind).map((info) => info.name);
  report(problems.unknownDirective(at, written, closest(name, known)));
  return "invalid";
}

function resembles({ name, argument }: Directive, candidate: string): boolean {
  const lower = name.toLowerCase();
  if (lower.startsWith(`${candidate}:`) || lower.startsWith(`${candidate}=`)) return true;
  const hasRightForm = takesArgument(findDirective(candidate, "title")!) === (argument.text !== "");
  // `.cache/` is a folder.
  return hasRightForm && !lower.endsWith("/") && typoDistance(lower, candidate) === 1;
}

/** A line of prose without the backslash of a leading `\.`. */
export function unescapeLine(text: string): string {
  return text.replace(/^(\s*)\\\./, "$1.");
}
