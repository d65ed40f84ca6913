// Estimates how much of a codebase agentflow could define.
import { fork } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../project/errors.ts";
import { findFiles, type Origin, type SkipReason } from "./files.ts";
import type { Kind, Site } from "./site.ts";

/** What `--json` prints. Paths are from the surveyed folder. */
export interface Report {
  code: Record<Origin, { files: number; lines: number }>;
  kinds: { kind: Kind; label: string; replacement: string; sites: number; lines: number }[];
  /** Largest first. */
  sites: Site[];
  skipped: { file: string; reason: SkipReason }[];
}

export interface Job {
  root: string;
  paths: string[];
  /** The paths that have brought the parser down. */
  crashed: string[];
}

/** The file that is about to be read, or the result. */
export type Progress = { index: number } | { report: Report };

/** How a process ends when its native stack overflows. The number is the exit code on Windows. */
const overflows = ["SIGSEGV", "SIGBUS", "SIGILL", "SIGABRT", 0xc00000fd];

export async function survey(root: string, onProgress: (done: number, total: number) => void): Promise<Report> {
  const stats = statSync(root, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) throw new UserError(`${root}: ${stats ? "not a folder" : "no such folder"}`);
  const paths = await findFiles(resolve(root));
  if (paths.length === 0) throw new UserError(`no TypeScript, JavaScript or .af files found in ${root}`);

  const job: Job = { root, paths, crashed: [] };
  for (;;) {
    let current: string | undefined;
    const report = await readApart(job, (index) => {
      current = paths[index];
      onProgress(index, paths.length);
    });
    if (report) return report;
    if (current === undefined || job.crashed.includes(current)) throw new UserError("the parser cannot run here");
    job.crashed.push(current);
  }
}

/** Gives nothing if the parser crashes. */
async function readApart(job: Job, onFile: (index: number) => void): Promise<Report | undefined> {
  const reader = fork(new URL("./read.worker.js", import.meta.url));
  let report: Report | undefined;
  reader.on("message", (progress: Progress) => {
    if ("report" in progress) report = progress.report;
    else onFile(progress.index);
  });
  reader.send(job);
  const [[exitCode, signal]] = await Promise.all([once(reader, "exit"), once(reader, "disconnect")]);
  if (report || overflows.includes(signal ?? exitCode)) return report;
  throw new UserError(`the survey was stopped (${signal ?? `exit code ${exitCode}`})`);
}
