// Estimates how much of a codebase agentflow could define.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../project/errors.ts";
import { relativePath } from "../project/files.ts";
import { countSites } from "./count.ts";
import { findFiles, lineCount, openFile, type Origin, type SkipReason } from "./files.ts";
import { Findings } from "./findings.ts";
import { kinds, type Kind, type Site } from "./site.ts";

/** What `--json` prints. Paths are from the surveyed folder. */
export interface Report {
  code: Record<Origin, { files: number; lines: number }>;
  kinds: { kind: Kind; label: string; replacement: string; sites: number; lines: number }[];
  /** Largest first. */
  sites: Site[];
  skipped: { file: string; reason: SkipReason }[];
}

export async function survey(root: string, onProgress: (done: number, total: number) => void): Promise<Report> {
  const stats = statSync(root, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) throw new UserError(`${root}: ${stats ? "not a folder" : "no such folder"}`);
  const paths = await findFiles(resolve(root));
  if (paths.length === 0) throw new UserError(`no TypeScript, JavaScript or .af files found in ${root}`);

  const none = () => ({ files: 0, lines: 0 });
  const code = { handWritten: none(), af: none(), generatedByAf: none(), generatedByOthers: none() };
  const skipped: Report["skipped"] = [];
  const findings = new Findings();
  for (const [index, path] of paths.entries()) {
    onProgress(index, paths.length);
    const file = relativePath(root, path);
    const opened = openFile(path, file);
    if ("skipped" in opened) {
      skipped.push({ file, reason: opened.skipped });
      continue;
    }
    const { origin, source, tree } = opened;
    code[origin].files++;
    code[origin].lines += lineCount(source);
    if (tree && origin === "handWritten") findings.add(tree);
    else if (tree) findings.addGenerated(tree);
  }
  const sites = countSites(findings.candidates());
  return { code, kinds: totalsOf(sites), sites, skipped };
}

function totalsOf(sites: readonly Site[]): Report["kinds"] {
  return (Object.keys(kinds) as Kind[]).map((kind) => {
    const ofKind = sites.filter((site) => site.kind === kind);
    return { kind, ...kinds[kind], sites: ofKind.length, lines: ofKind.reduce((sum, { lines }) => sum + lines, 0) };
  });
}
