// Between the compiler's paths and offsets and the protocol's URIs and positions.
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type * as lsp from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { Source, type Location, type Position, type Span } from "../syntax/source.ts";

/** A document that is not a file, such as a new tab, is alone in a folder of its own. */
export function pathOf(uri: string): string {
  return uri.startsWith("file:") ? fileURLToPath(uri) : join(encodeURIComponent(uri), "untitled.af");
}

/** An editor's text. An editor that sends a BOM counts it as a column of the first line. */
export class DocumentSource extends Source {
  readonly uri: string;
  readonly version: number;
  readonly lineEnd: string;
  readonly #bomLength: number;

  constructor(document: TextDocument) {
    const text = document.getText();
    super(pathOf(document.uri), text);
    this.uri = document.uri;
    this.version = document.version;
    this.lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
    this.#bomLength = text.startsWith("\uFEFF") ? 1 : 0;
  }

  override position(offset: number): Position {
    const { line, character } = super.position(offset);
    return { line, character: line === 0 ? character + this.#bomLength : character };
  }

  override offset({ line, character }: Position): number {
    return super.offset({ line, character: line === 0 ? Math.max(0, character - this.#bomLength) : character });
  }
}

export function uriOf(source: Source): string {
  return source instanceof DocumentSource ? source.uri : pathToFileURL(source.path).href;
}

export function rangeOf({ source, start, end }: Location): lsp.Range {
  return { start: source.position(start), end: source.position(end) };
}

export function linkTo(location: Location): lsp.Location {
  return { uri: uriOf(location.source), range: rangeOf(location) };
}

/** A cursor just after a word is still on it. */
export function touches({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset <= end;
}
