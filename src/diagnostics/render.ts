import { styleText } from "node:util";
import stringWidth from "string-width";
import type { Location } from "../syntax/source.ts";
import type { Diagnostic } from "./diagnostic.ts";

export interface RenderOptions {
  /** How to show a source's path. */
  showPath?: (path: string) => string;
  colour?: boolean;
}

const excerptRadius = 80;

/** A diagnostic as a terminal shows it: place, code and message, the source line with a caret, and the hint. */
export function renderDiagnostic(
  diagnostic: Diagnostic,
  { showPath = String, colour = false }: RenderOptions = {},
): string {
  const { severity, code, message, hint, location, related } = diagnostic;
  const paint = (style: "red" | "yellow" | "cyan" | "bold", text: string) =>
    colour ? styleText(style, text, { validateStream: false }) : text;
  const tone = severity === "error" ? "red" : "yellow";
  const lineNumber = ({ source, start }: Location) => String(source.position(start).line + 1);
  const gutter = " ".repeat(
    Math.max(lineNumber(location).length, related ? lineNumber(related.location).length : 0) + 2,
  );

  function place(at: Location): string {
    return `${showPath(at.source.path)}:${lineNumber(at)}:${at.source.position(at.start).character + 1}`;
  }
  function excerpt(at: Location, underline: (width: number) => string): string[] {
    const [before, marked, after] = lineAround(at);
    return [
      `${lineNumber(at).padStart(gutter.length)} | ${before}${marked}${after}`.trimEnd(),
      `${gutter} | ${" ".repeat(stringWidth(before))}${underline(Math.max(1, stringWidth(marked)))}`,
    ];
  }

  const lines = [
    `${place(location)}: ${paint(tone, `${severity} ${code}`)}: ${paint("bold", printable(message))}`,
    ...excerpt(location, (width) => paint(tone, "^".repeat(width))),
  ];
  if (related) {
    if (related.location.source !== location.source) lines.push(`${gutter} ${place(related.location)}`);
    lines.push(
      ...excerpt(related.location, (width) => paint("cyan", `${"-".repeat(width)} ${printable(related.label)}`)),
    );
  }
  return [...lines, `${gutter} = ${paint("cyan", "hint")}: ${printable(hint)}`].join("\n");
}

/** The location's line, as the parts before, inside and after it. A very long line is cut around it. */
function lineAround({ source, start, end }: Location): [string, string, string] {
  const line = source.line(source.position(start).line);
  const from = Math.max(line.start, start - excerptRadius);
  const stop = Math.min(end, line.end, start + excerptRadius);
  const to = Math.min(line.end, stop + excerptRadius);
  const part = (a: number, b: number) => printable(source.text.slice(a, b));
  return [
    (from > line.start ? "…" : "") + part(from, start),
    part(start, stop),
    part(stop, to) + (to < line.end ? "…" : ""),
  ];
}

/** A file's text must not be able to drive the terminal. */
function printable(text: string): string {
  return text.replaceAll("\t", "    ").replace(/[\p{Cc}\p{Cs}]/gu, "\uFFFD");
}
