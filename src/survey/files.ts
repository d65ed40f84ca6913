// Finds the files to survey, and tells hand-written code from the rest.
import { statSync } from "node:fs";
import { join } from "node:path";
import { parseSync, type ParserOptions, type Program } from "oxc-parser";
import { readHeader } from "../emit/header.ts";
import { ejectedFolders, findConfig, configName, type Config } from "../project/config.ts";
import { isAfFile, listFolder } from "../project/discover.ts";
import { readSource } from "../project/files.ts";
import { inheritedRules, isIgnored, isIgnoredFile, withRulesOf, type IgnoreRules } from "../project/gitignore.ts";
import type { Source } from "../syntax/source.ts";
import { Tree } from "./tree.ts";

export type SkipReason = "test" | "too large" | "too deeply nested" | "minified" | "unreadable" | "syntax error";
export type Origin = "handWritten" | "af" | "generatedByAf" | "generatedByOthers";

const maxBytes = 1024 * 1024;
const sourceFile = /(?<!\.d)\.(?:[cm]?[jt]s|[jt]sx)$/;
const testFile = /\.(?:test|spec)\.\w+$|(?:^|\/)(?:__tests__|__mocks__)\/|^(?:tests?|e2e)\//;
/** Only at the top of a package: deeper down, `build` may well be a route. */
const outputFolder = /^(?:dist|build|out|coverage|vendor)$/;
const generatedMark = /^\s*(?:\/\/|\/?\*).*(?:DO NOT EDIT|@generated|\bauto-?generated (?:by|file))/im;

/** Unlike the compiler, this enters `_folders`, where Next.js projects keep their private code. */
export async function findFiles(root: string): Promise<string[]> {
  const found: string[] = [];
  async function walk(folder: string, outerConfig: Config | undefined, outerRules: IgnoreRules): Promise<void> {
    const { fileNames, folderNames } = listFolder(folder);
    const config = fileNames.includes(configName) ? await findConfig(folder) : outerConfig;
    const rules = await withRulesOf(folder, outerRules);
    for (const name of fileNames.filter((name) => sourceFile.test(name) || isAfFile(name))) {
      if (!isIgnoredFile(join(folder, name), rules)) found.push(join(folder, name));
    }
    const ejected = new Set(ejectedFolders(config).values());
    for (const name of folderNames) {
      const inner = join(folder, name);
      const isOthers = name === "node_modules" || (outputFolder.test(name) && fileNames.includes("package.json"));
      if (!isOthers && !ejected.has(inner) && !isIgnored(inner, rules)) await walk(inner, config, rules);
    }
  }
  await walk(root, await findConfig(root), await inheritedRules(root));
  return found;
}

export type Opened = { skipped: SkipReason } | { origin: Origin; source: Source; tree?: Tree };

/** `file` is the path from the surveyed folder. */
export function openFile(path: string, file: string): Opened {
  if (testFile.test(file)) return { skipped: "test" };
  if (statSync(path).size > maxBytes) return { skipped: "too large" };
  const source = readText(path);
  if (!source) return { skipped: "unreadable" };
  if (isAfFile(file)) return { origin: "af", source };
  if (isMinified(source)) return { skipped: "minified" };
  const origin = originOf(source);
  // Generated query functions are the only generated code that a detector needs.
  if (origin !== "handWritten" && !file.endsWith("_sql.ts")) return { origin, source };

  const program = parse(source);
  if (!program) return { skipped: "syntax error" };
  const tree = new Tree(source, file, program);
  return tree.isTooDeep ? { skipped: "too deeply nested" } : { origin, source, tree };
}

function parse({ path, text }: Source): Program | undefined {
  // A `.js` file may hold JSX, and may be a module or CommonJS.
  const readings: ParserOptions[] = path.endsWith(".js")
    ? [{ lang: "jsx" }, { lang: "jsx", sourceType: "commonjs" }]
    : [{}];
  for (const reading of readings) {
    const parsed = parseSync(path, text, { ...reading, astType: "js", preserveParens: false });
    if (parsed.errors.length === 0) return parsed.program;
  }
  return undefined;
}

function readText(path: string): Source | undefined {
  try {
    const { source, problem } = readSource(path);
    return problem ? undefined : source;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EACCES") return undefined;
    throw error;
  }
}

function originOf({ text }: Source): Origin {
  if (readHeader(text)) return "generatedByAf";
  return generatedMark.test(text.slice(0, 500)) ? "generatedByOthers" : "handWritten";
}

/** Long lines alone are not enough, since prompts have them: these are short of spaces too. */
function isMinified(source: Source): boolean {
  const { name, text } = source;
  if (/\.min\.\w+$/.test(name)) return true;
  const hasLongLines = text.length > 1000 && text.length / lineCount(source) > 200;
  return hasLongLines && text.split(" ").length < text.length / 10;
}

export function lineCount(source: Source): number {
  return source.text === "" ? 0 : source.position(source.text.length - 1).line + 1;
}
