// Finds what each variable printed. The template gets marks around its variables, and the usual generated code runs.
import { randomUUID } from "node:crypto";
import { parseFile } from "../project/load.ts";
import type { SyntaxFile, TemplateNode } from "../syntax/ast.ts";
import type { Piece } from "./protocol.ts";

/** Never shown, so no value holds it. */
const mark = randomUUID();

export function parseMarked(path: string): SyntaxFile {
  const file = parseFile(path);
  for (const section of file.sections) section.template = marked(section.template);
  return file;
}

function marked(nodes: TemplateNode[]): TemplateNode[] {
  return nodes.flatMap((node): TemplateNode[] => {
    if (node.kind === "variable")
      return [{ kind: "text", text: `${mark}${node.path.text}${mark}` }, node, { kind: "text", text: mark }];
    if (node.kind === "condition" && node.otherwise) node.otherwise.body = marked(node.otherwise.body);
    if (node.kind === "condition" || node.kind === "loop") node.body = marked(node.body);
    return [node];
  });
}

export function piecesOf(rendered: string): Piece[] {
  // Text, a variable's name and its value come in turn.
  const parts = rendered.split(mark);
  return parts.flatMap((text, index): Piece[] => {
    if (index % 3 === 2) return [{ text, variable: parts[index - 1]! }];
    return index % 3 === 0 && text !== "" ? [{ text }] : [];
  });
}
