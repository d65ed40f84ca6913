import { isUtf8 } from "node:buffer";
import {
  chmodSync,
  existsSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { notUtf8, tooLarge } from "../diagnostics/catalogue/files.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { limits } from "../syntax/limits.ts";
import { Source } from "../syntax/source.ts";
import { UserError } from "./errors.ts";

/** Reads a user's file. One that cannot be taken as text comes with the reason. */
export function readSource(path: string, maxBytes = limits.fileBytes): { source: Source; problem?: Diagnostic } {
  const stats = statSync(path);
  if (stats.isDirectory()) throw new UserError(`${path} is a folder, not a file`);
  if (stats.size > maxBytes) {
    const source = new Source(path, "");
    return { source, problem: tooLarge(source.at({ start: 0, end: 0 }), maxBytes) };
  }
  const source = new Source(path, readFileSync(path, "utf8"));
  // A file may hold the replacement character itself, so its bytes decide.
  if (!source.text.includes("\0") && (!source.text.includes("\uFFFD") || isUtf8(readFileSync(path)))) return { source };
  const start = source.text.includes("\uFFFD") ? source.text.indexOf("\uFFFD") : source.text.indexOf("\0");
  return { source, problem: notUtf8(source.at({ start, end: start + 1 })) };
}

export function readIfPresent(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

/** Readers see the old file or the new one, never a part. */
export function writeAtomically(path: string, text: string, mode?: number): void {
  const temporary = `${dirname(path)}${sep}.${basename(path)}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, text, { encoding: "utf8", mode });
    // The umask has narrowed it.
    if (mode !== undefined) chmodSync(temporary, mode);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Replaces the text of a user's file, keeping its CRLF line ends, its permissions and any link to it. */
export function rewriteText(path: string, text: string): void {
  const target = realpathSync(path);
  const usesCrlf = readFileSync(target, "utf8").includes("\r\n");
  writeAtomically(target, usesCrlf ? text.replaceAll("\n", "\r\n") : text, statSync(target).mode);
}

/** A folder and each one above it. */
export function ancestorsOf(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestorsOf(parent)];
}

/** The path of the nearest file of this name, in `folder` or above it. */
export function findUp(name: string, folder: string): string | undefined {
  return ancestorsOf(folder)
    .map((ancestor) => join(ancestor, name))
    .find(existsSync);
}

/** A relative path with forward slashes on every system. */
export function relativePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/");
}

/** A path as it was written on Windows, in the form that every system reads. */
export function withSlashes(path: string): string {
  return path.replaceAll("\\", "/");
}
