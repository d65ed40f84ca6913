// Splits one line of a prompt into text and tags. Markup that only resembles a tag stays text.
import * as problems from "../diagnostics/catalogue/prompts.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { operators } from "./ast.ts";
import { unescapeLine } from "./lines.ts";
import type { Source, Span, Word } from "./source.ts";
import { scalars } from "./type.ts";
import { wordAt } from "./words.ts";

export type Token =
  | { kind: "text"; text: string }
  | (Span & { kind: "else" })
  /** `inside` is what stands between `<!`, `<?` or `<*` and `>`. */
  | (Span & { kind: "variable" | "condition" | "loop"; inside: Word })
  /** `</name>`, which may close a block or be text. An escaped one is always text. */
  | (Span & { kind: "closer"; name: Word; escaped: boolean })
  /** Where a literal `<name` begins. It takes up no text. */
  | (Span & { kind: "opener"; name: Word })
  /** Text such as `<?!name>`, which was meant as a block if a closer of that name follows. It takes up no text. */
  | (Span & { kind: "almost-block"; name: string })
  /** Text such as `<else/>` or `<elif x>`. It takes up no text. */
  | (Span & { kind: "almost-else" });

const tagKinds = { "!": "variable", "?": "condition", "*": "loop" } as const;

const name = String.raw`[\p{ID_Start}_][\p{ID_Continue}.]*`;
const almostElse = String.raw` ?(?:[Ee]lse|ELSE|elif|elseif|elsif)(?:[ /][^<>]{0,200})?>`;
const landmark = new RegExp(
  String.raw`(?<escape>\\)?<(?:(?<otherwise>else>)|(?<almost>${almostElse})|(?<sigil>[!?*])|/(?:(?<closes>${name})>)?|(?<opens>${name})(?=[\s>]|$))`,
  "gu",
);
const nameAfterNoise = new RegExp(String.raw`^[\s!$({]*(${name})`, "u");
// Neither can fail, so neither backtracks. The second is for a tag with an unclosed quote.
const tagInsides = [/(?:"(?:[^"\\]|\\.)*"?|\\"|<(?![!?*/])|[^<>"])*/sy, /[^<>]*/y];
const markupDeclaration = /^(?:doctype|DOCTYPE|Doctype|ELEMENT|ENTITY|ATTLIST|NOTATION)(?:\s|$)/;
const processingInstruction = /^(?:xml[\w-]*|php)(?:\s|$)/i;
const variableSlip = /^\s*(?:[\p{ID_Continue}.${}]+(?:\s+\w+)?\s*)?>/u;
const blockSlip = /^(?:\s+[a-z_]|\d)[\w.]*\s*>/;

export function tokenize(line: Word, source: Source, report: Report): Token[] {
  const text = unescapeLine(line.text);
  // Removing a leading escape moves the rest of the line left.
  const base = line.end - text.length;
  const tokens: Token[] = [];
  let taken = 0;
  function takeText(upTo: number, resumeAt: number): void {
    if (upTo > taken) tokens.push({ kind: "text", text: text.slice(taken, upTo) });
    taken = resumeAt;
  }

  for (const match of text.includes("<") ? text.matchAll(landmark) : []) {
    const { escape, otherwise, almost, sigil, closes, opens } = match.groups!;
    const index = match.index + (escape ? 1 : 0);
    const after = match.index + match[0].length;
    if (index < taken) continue;
    const span = { start: base + index, end: base + after };
    if (opens) {
      tokens.push({ kind: "opener", name: wordAt(span.start + 1, opens), ...span });
    } else if (almost) {
      tokens.push({ kind: "almost-else", ...span });
    } else if (closes) {
      takeText(match.index, after);
      tokens.push({ kind: "closer", name: wordAt(span.start + 2, closes), escaped: Boolean(escape), ...span });
    } else if (escape) {
      takeText(match.index, index);
    } else if (otherwise) {
      takeText(index, after);
      tokens.push({ kind: "else", ...span });
    } else if (sigil) {
      const inside = tagAt(text, after, sigil, () => report(problems.unfinishedTag(source.at(span), `<${sigil}`)));
      if (inside === undefined) {
        const meant = sigil === "!" ? undefined : blockMeantAt(text, after);
        if (meant) tokens.push({ kind: "almost-block", name: meant, ...span });
        continue;
      }
      takeText(index, after + inside.length + 1);
      const kind = tagKinds[sigil as keyof typeof tagKinds];
      tokens.push({ kind, inside: wordAt(base + after, inside), start: span.start, end: base + taken });
    }
  }
  takeText(text.length, text.length);
  return tokens;
}

/** The inside of the tag whose sigil ends at `from`, or nothing when this is other markup. */
function tagAt(text: string, from: number, sigil: string, onUnfinished: () => void): string | undefined {
  const ahead = text.slice(from, from + 200);
  // A slip such as `<! name>` or `<!2fa>` is read as a tag, so that it gets an error instead of reaching a model.
  const isSlip = (sigil === "!" ? variableSlip : blockSlip).test(ahead);
  if (!isSlip && !/^[\p{ID_Start}_]/u.test(ahead)) return undefined;

  const inside = insideAt(text, from);
  // A type or an operator shows that `xml` or `doctype` is a variable's name.
  const second = inside?.split(/\s+/, 2)[1] ?? "";
  const isOurs = scalars.has(second) || operators.some((operator) => operator === second);
  if (sigil === "!" && markupDeclaration.test(ahead) && !isOurs) return undefined;
  if (sigil === "?" && (inside?.endsWith("?") || (processingInstruction.test(ahead) && !isOurs))) return undefined;
  const isLookbehind = text.startsWith("(?<!", from - 4) && !/^[\w.]+>/.test(ahead);
  if (isLookbehind) return undefined;
  if (inside === undefined) onUnfinished();
  return inside;
}

function insideAt(text: string, from: number): string | undefined {
  for (const pattern of tagInsides) {
    pattern.lastIndex = from;
    const [inside] = pattern.exec(text)!;
    if (text[from + inside.length] === ">") return inside;
  }
  return undefined;
}

function blockMeantAt(text: string, from: number): string | undefined {
  const ahead = text.slice(from, from + 200);
  return processingInstruction.test(ahead) ? undefined : nameAfterNoise.exec(ahead)?.[1];
}

const attributes = /^(?:\s+[\w:.-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|<![^>]*>|[^\s"'<>/]+))?)*\s*>/;

/** Whether an opener is a whole `<name>` or `<name attr="...">`, which waits for a closer. */
export function awaitsCloser(opener: Span, source: Source): boolean {
  return attributes.test(source.text.slice(opener.end, opener.end + 2000));
}
