// The comment by which a copy says where it came from.
import { createHash } from "node:crypto";
import { version } from "../project/package.ts";

export interface Stamp {
  /** The runtime file that was copied. */
  name: string;
  version: string;
  /** Of the text as af wrote it, without the stamp. */
  hash: string;
}

const stampLine = /^[ \t]*(?:\/\/|--) agentflow-vendored: (\S+) af (\S+) sha256:(\w+)[ \t]*\n(?:[ \t]*\n)?/m;

export function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

export function withStamp(body: string, name: string, hash: string): string {
  return `${name.endsWith(".sql") ? "--" : "//"} agentflow-vendored: ${name} af ${version} sha256:${hash}\n\n${body}`;
}

export function readStamp(text: string): { stamp?: Stamp; body: string } {
  const match = stampLine.exec(text);
  if (!match) return { body: text };
  return { stamp: { name: match[1]!, version: match[2]!, hash: match[3]! }, body: text.replace(stampLine, "") };
}
