import { SymbolKind, type DocumentSymbol } from "vscode-languageserver";
import { declaringSections } from "../analysis/directory.ts";
import type { Field } from "../analysis/shape.ts";
import type { Section } from "../syntax/ast.ts";
import type { SectionKind } from "../syntax/directives.ts";
import { inlineFields, typeText } from "./describe.ts";
import { shapeDeclaredBy } from "./meaning.ts";
import { rangeOf, touches } from "./positions.ts";
import type { AfView } from "./view.ts";

const symbolKinds: Record<SectionKind, SymbolKind> = {
  title: SymbolKind.Class,
  tool: SymbolKind.Function,
  output: SymbolKind.Struct,
  type: SymbolKind.Interface,
  agent: SymbolKind.Module,
  route: SymbolKind.Method,
  test: SymbolKind.Event,
};

export function symbolsOf({ file, source }: AfView): DocumentSymbol[] {
  const declarations = new Map(file.declarations.map((declaration) => [declaration.section, declaration]));
  return declaringSections(file.syntax).map((section) => {
    const declaration = declarations.get(section);
    const shape = declaration && shapeDeclaredBy(declaration);
    return {
      name: section.name.text,
      detail: `.${section.kind}`,
      kind: symbolKinds[section.kind],
      range: rangeOf(source.at(section)),
      selectionRange: rangeOf(source.at(section.name)),
      children: fieldSymbols(shape ? inlineFields(shape) : [], section),
    };
  });
}

/** Leaves out what is written elsewhere, such as the inputs of an included prompt. */
function fieldSymbols(fields: Field[], section: Section): DocumentSymbol[] {
  return fields.flatMap(({ name, shape, location }) => {
    if (location?.source !== section.source || !touches(section, location.start)) return [];
    const range = rangeOf(location);
    const kind = section.kind === "title" ? SymbolKind.Variable : SymbolKind.Field;
    const children = fieldSymbols(inlineFields(shape), section);
    return { name, detail: typeText(shape), kind, range, selectionRange: range, children };
  });
}
