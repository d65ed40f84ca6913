// The skills that the package ships, and their installed copies.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "../eject/stamp.ts";
import { UserError } from "../project/errors.ts";
import { readIfPresent } from "../project/files.ts";
import { saveText } from "../project/json-files.ts";
import { packageRoot, version } from "../project/package.ts";
import { normalised } from "../syntax/source.ts";

const shipped = join(packageRoot, "skills");
const stampLine = /^<!-- agentflow-skill: af \S+ sha256:(\w+) -->$/m;

export const skillNames = readdirSync(shipped)
  .filter((name) => !name.startsWith("."))
  .sort();

export function skillPath(folder: string, name: string): string {
  return join(folder, name, "SKILL.md");
}

export function skillText(name: string): string {
  if (!skillNames.includes(name)) throw new UserError(`there is no skill ${name}; choose ${skillNames.join(" or ")}`);
  return normalised(readFileSync(skillPath(shipped, name), "utf8"));
}

export function installSkill(folder: string, name: string, force: boolean): "wrote" | "unchanged" | "kept" {
  const path = skillPath(folder, name);
  const existing = normalised(readIfPresent(path) ?? "");
  const text = stamped(skillText(name));
  if (existing === text) return "unchanged";
  // Text without a stamp may still be ours, saved from `af skills print`.
  if (existing && !force && existing !== skillText(name) && isEdited(existing)) return "kept";
  saveText(path, text);
  return "wrote";
}

/** Prettier is kept off the body, where a reformat would pass for an edit. The front matter has to come first. */
function stamped(skill: string): string {
  const fenced = skill.replace("\n---\n\n", "$&<!-- prettier-ignore-start -->\n\n");
  const text = `${fenced}\n<!-- prettier-ignore-end -->\n`;
  return `${text}\n<!-- agentflow-skill: af ${version} sha256:${hashOfWords(text)} -->\n`;
}

function isEdited(text: string): boolean {
  return stampLine.exec(text)?.[1] !== hashOfWords(text.replace(stampLine, ""));
}

function hashOfWords(text: string): string {
  return hashOf(text.trim().replace(/\s+/g, " "));
}
