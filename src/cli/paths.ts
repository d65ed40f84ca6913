// The path arguments that most commands share.
import type { Command } from "commander";
import { discover, isAfFile, type Folder } from "../project/discover.ts";
import { UserError } from "../project/errors.ts";
import { withSlashes } from "../project/files.ts";

export interface PathOptions {
  dir?: string | undefined;
}

export function takePaths(command: Command): Command {
  return command
    .argument("[paths...]", "a file, a folder, or folder/... for it and those below it (default: ./...)")
    .option("-d, --dir <folder>", "the same as folder/...");
}

export function patternsOf(paths: readonly string[], { dir }: PathOptions): string[] {
  const patterns = dir === undefined ? [...paths] : [...paths, `${dir}/...`];
  return patterns.length > 0 ? patterns.map(withSlashes) : ["./..."];
}

/** The error for paths with nothing to compile. It fails the command, so that a wrong path cannot pass in CI. */
export async function nothingFound(patterns: readonly string[]): Promise<UserError> {
  const deeper = patterns
    .filter((pattern) => !pattern.endsWith("..."))
    .map((pattern) => `${pattern.replace(/\/$/, "")}/...`);
  const hint = (await discover(deeper)).some(hasAfFiles)
    ? `; to include the folders below, write ${deeper.join(" ")}`
    : "";
  return new UserError(`no .af files found in ${patterns.join(" ")}${hint}`);
}

export function hasAfFiles({ fileNames }: Folder): boolean {
  return fileNames.some(isAfFile);
}
