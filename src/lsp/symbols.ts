import { SymbolKind, type DocumentSymbol } from "vscode-languageserver";
import type { Declaration } from "../analysis/model.ts";
import type { Field } from "../analysis/shape.ts";
import type { SectionKind } from "../syntax/directives.ts";
import { inlineFields, typeText } from "./describe.ts";
import { ownShapeOf } from "./occurrences.ts";
import { rangeOf, touches } from "./positions.ts";
import type { AfView } from "./view.ts";

const symbolKinds: Partial<Record<SectionKind, SymbolKind>> = {
  title: SymbolKind.Class,
  tool: SymbolKind.Function,
  output: SymbolKind.Struct,
  type: SymbolKind.Interface,
  agent: SymbolKind.Module,
};

export function symbolsOf({ file }: AfView): DocumentSymbol[] {
  return file.declarations.map((declaration) => {
    const { section } = declaration;
    const shape = declaration.kind === "prompt" ? declaration.input : ownShapeOf(declaration);
    return {
      name: section.name.text,
      detail: `.${section.kind}`,
      kind: symbolKinds[section.kind] ?? SymbolKind.Method,
      range: rangeOf(section.source.at(section)),
      selectionRange: rangeOf(section.source.at(section.name)),
      children: fieldSymbols(shape ? inlineFields(shape) : [], declaration),
    };
  });
}

/** Leaves out what is written elsewhere, such as the inputs of an included prompt. */
function fieldSymbols(fields: Field[], declaration: Declaration): DocumentSymbol[] {
  const { section } = declaration;
  return fields.flatMap(({ name, shape, location }) => {
    if (location?.source !== section.source || !touches(section, location.start)) return [];
    const range = rangeOf(location);
    const kind = declaration.kind === "prompt" ? SymbolKind.Variable : SymbolKind.Field;
    const children = fieldSymbols(inlineFields(shape), declaration);
    return { name, detail: typeText(shape), kind, range, selectionRange: range, children };
  });
}
