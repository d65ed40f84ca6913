// Reads the files of a survey. It has a process to itself, since extreme nesting overflows the native parser's stack.
import { once } from "node:events";
import { relativePath } from "../project/files.ts";
import { countSites } from "./count.ts";
import { lineCount, openFile, type Opened } from "./files.ts";
import { Findings } from "./findings.ts";
import { kinds, type Kind, type Site } from "./site.ts";
import type { Job, Progress, Report } from "./survey.ts";

async function read({ root, paths, crashed }: Job): Promise<Report> {
  const none = () => ({ files: 0, lines: 0 });
  const code = { handWritten: none(), af: none(), generatedByAf: none(), generatedByOthers: none() };
  const skipped: Report["skipped"] = [];
  const findings = new Findings();
  for (const [index, path] of paths.entries()) {
    await tell({ index });
    const file = relativePath(root, path);
    const opened: Opened = crashed.includes(path) ? { skipped: "too deeply nested" } : openFile(path, file);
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

/** Resolves once the message has left, so that a crash cannot lose it. */
function tell(progress: Progress): Promise<unknown> {
  return new Promise((resolve) => process.send!(progress, resolve));
}

const [job] = await once(process, "message");
await tell({ report: await read(job as Job) });
