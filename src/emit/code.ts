// Building blocks of generated TypeScript. All of a user's text goes through `quote`, `templateText` or `comment`.
import { isIdentifier } from "../analysis/names.ts";

/** Lines of code. A nested list is indented one step. */
export type Code = (string | Code)[];

export const lineWidth = 100;

export function printCode(code: Code): string {
  const lines: string[] = [];
  function add(block: Code, indent: string): void {
    for (const line of block) {
      if (typeof line === "string") lines.push(line && indent + line);
      else add(line, `${indent}  `);
    }
  }
  add(code, "");
  // Joining makes one flat string, where `+=` would keep every piece alive until the file is written.
  lines.push("");
  return lines.join("\n");
}

/** Puts text before the first line and after the last, both of which must be unindented. */
export function wrap(before: string, code: Code, after = ""): Code {
  if (code.length === 1) return [before + (code[0] as string) + after];
  const wrapped = code.slice();
  wrapped[0] = before + (code[0] as string);
  wrapped[code.length - 1] += after;
  return wrapped;
}

export function block(head: string, body: Code, tail = "}"): Code {
  return body.length === 0 ? [`${head} {${tail}`] : [`${head} {`, body, tail];
}

/** Joins pieces of code with a blank line between each two. */
export function paragraphs(pieces: Code[]): Code {
  const lines: Code = [];
  pieces.forEach((piece) => {
    if (lines.length > 0 && piece.length > 0) lines.push("");
    piece.forEach((line) => lines.push(line));
  });
  return lines;
}

/** Characters that an editor would hide or change, or that end a line. */
const invisible = /(?![\n\t])[\p{Cc}\p{Cs}\u2028\u2029\u202A-\u202E\u2066-\u2069\uFEFF]/gu;

function escapeInvisible(text: string): string {
  if (!/[^\t\n -~]/.test(text)) return text;
  return text.replace(invisible, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function quote(text: string): string {
  return /^[\w .-]*$/.test(text) ? `"${text}"` : escapeInvisible(JSON.stringify(text));
}

/** Text as it must stand between the backticks of a template literal. */
export function templateText(text: string): string {
  return escapeInvisible(text.replace(/[\\`]|\$(?=\{)/g, "\\$&"));
}

export function comment(text: string | undefined): Code {
  if (!text) return [];
  if (/^[\w ,.'"()?!:;-]+$/.test(text)) return [`/** ${text} */`];
  // An `@` could start a directive such as `@ts-expect-error` or `@internal`.
  const lines = escapeInvisible(text)
    .replaceAll("*/", "*\\/")
    .replace(/(?<![\p{L}\p{N}])@/gu, "\\@")
    .split("\n");
  return lines.length === 1 ? [`/** ${lines[0]} */`] : ["/**", ...lines.map((line) => ` * ${line}`.trimEnd()), " */"];
}

export function propertyKey(name: string): string {
  // Written any other way, `__proto__` would set an object literal's prototype.
  if (name === "__proto__") return '["__proto__"]';
  return isIdentifier(name) ? name : quote(name);
}

/** Items between brackets: on one line if they are all short, and else one to a line. */
export function list(open: string, items: Code[], close: string, room = lineWidth - 30): Code {
  const padding = open.endsWith("{") && items.length > 0 ? " " : "";
  let line = open + padding;
  const fits = items.every((item, index) => {
    line += (index > 0 ? ", " : "") + (item[0] as string);
    return item.length === 1 && line.length + padding.length + close.length <= room;
  });
  if (fits) return [line + padding + close];
  const lines: Code = [];
  items.forEach((item) => lines.push(...wrap("", item, ",")));
  return [open, lines, close];
}

/** A JSON value as a TypeScript expression. Members that are `undefined` are left out. */
export function literal(value: unknown): Code {
  if (typeof value === "string") return [quote(value)];
  if (typeof value !== "object" || value === null) return [JSON.stringify(value)];
  if (Array.isArray(value)) return list("[", value.map(literal), "]");
  const members: Code[] = [];
  for (const name in value) {
    const member = (value as Record<string, unknown>)[name];
    if (member !== undefined) members.push(wrap(`${propertyKey(name)}: `, literal(member)));
  }
  return list("{", members, "}");
}
