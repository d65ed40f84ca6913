// Finds and rewrites the module specifiers in a source file.
import { parseSync, Visitor, type Argument, type CallExpression } from "oxc-parser";

interface Specifier {
  text: string;
  /** Where the text is, between its quotes. */
  start: number;
  end: number;
}

export function isModule(path: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(path);
}

function specifiersIn(path: string, source: string): Specifier[] {
  if (!isModule(path)) return [];
  const found: Specifier[] = [];
  const note = ({ source: literal }: { source: Argument | null | undefined }) => {
    if (literal?.type !== "Literal" || typeof literal.value !== "string") return;
    found.push({ text: literal.value, start: literal.start + 1, end: literal.end - 1 });
  };
  new Visitor({
    ImportDeclaration: note,
    ExportNamedDeclaration: note,
    ExportAllDeclaration: note,
    ImportExpression: note,
    TSImportType: note,
    CallExpression: (call) => note({ source: takesSpecifier(call) ? call.arguments[0] : null }),
  }).visit(parseSync(path, source).program);
  return found.sort((a, b) => a.start - b.start);
}

/** `require`, and the mocks of a test, which must name the same module as the import does. */
function takesSpecifier({ callee }: CallExpression): boolean {
  const root = callee.type === "MemberExpression" ? callee.object : callee;
  return root.type === "Identifier" && ["require", "vi", "jest"].includes(root.name);
}

export function importsOf(path: string, source: string): string[] {
  return [...new Set(specifiersIn(path, source).map(({ text }) => text))];
}

/** Replaces each specifier for which `replacementOf` gives a new one. */
export function rewriteImports(
  path: string,
  source: string,
  replacementOf: (specifier: string) => string | undefined,
): string {
  let result = "";
  let copied = 0;
  for (const { text, start, end } of specifiersIn(path, source)) {
    const replacement = replacementOf(text);
    if (replacement === undefined) continue;
    result += source.slice(copied, start) + replacement.replace(/["'\\]/g, "\\$&");
    copied = end;
  }
  return result + source.slice(copied);
}
