import { ancestorsOf } from "../project/files.ts";
import { dependencyOn, readManifest } from "../project/json-files.ts";
import { packageRoot } from "../project/package.ts";
import { importsOf } from "./imports.ts";
import { sourceOf } from "./runtime.ts";

/** The packages that these runtime files use and the project does not list. All but peers come with a version. */
export function missingPackages(root: string, files: readonly string[]): string[] {
  const { dependencies, peerDependencies } = readManifest(packageRoot)!;
  const sources = files.map(sourceOf);
  const imported = files.flatMap((name, index) => importsOf(name, sources[index]!));
  const isUsed = (name: string) =>
    imported.some((specifier) => specifier === name || specifier.startsWith(`${name}/`)) ||
    // Some imports are hidden from bundlers. A scoped name in quotes can be nothing else.
    (name.startsWith("@") && sources.some((source) => source.includes(`"${name}"`)));

  const manifests = ancestorsOf(root).map(readManifest);
  return Object.keys({ ...dependencies, ...peerDependencies })
    .filter((name) => isUsed(name) && !manifests.some((manifest) => dependencyOn(name, manifest)))
    .map((name) => (dependencies![name] ? `${name}@${dependencies![name].replace("^", "")}` : name));
}
