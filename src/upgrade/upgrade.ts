// `af upgrade`: installs another version, then has that version bring the project up to date.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { looksGenerated } from "../emit/header.ts";
import { ejectedFolders } from "../project/config.ts";
import { discover, isAfFile } from "../project/discover.ts";
import { UserError } from "../project/errors.ts";
import { ancestorsOf, findUp, relativePath } from "../project/files.ts";
import { configOrDefault, dependencyOn, readManifest } from "../project/json-files.ts";
import { hasSkills } from "../skills/places.ts";
import { commandOf, managerOf, runStep, type Manager } from "./manager.ts";
import { kindOf, nextPin } from "./pin.ts";

type Dependency = NonNullable<ReturnType<typeof dependencyOn>>;

interface Step {
  words: string[];
  /** Where it runs, if not beside package.json. */
  folder?: string;
}

export async function upgrade(target: string | undefined, cwd: string): Promise<void> {
  const root = ancestorsOf(cwd).find((folder) => dependencyOn("agentflow", readManifest(folder)));
  if (!root) throw new UserError("no package.json here or above lists agentflow; af init adds it");
  const dependency = dependencyOn("agentflow", readManifest(root))!;
  const pin = await nextPin(dependency.spec, target, cwd, root);
  const manager = await managerOf(root);
  // Everything is decided first, since the install removes the files that this af runs from.
  const steps = await stepsFor(root);

  if (!target && kindOf(pin) === "tarball") {
    console.log(`agentflow comes from ${pin}. To move to another tarball, give its version, path or URL.`);
  }
  await runStep(installCommand(manager, root, dependency, pin), root);
  const af = installedAf(manager, root);
  for (const { words, folder = root } of steps) {
    const place = folder === root ? "" : ` (in ${relativePath(root, folder)})`;
    await runStep([...af, ...words], folder, `af ${words.join(" ")}${place}`);
  }
}

/** The steps that have something to work on. */
async function stepsFor(root: string): Promise<Step[]> {
  const config = await configOrDefault(root);
  const folders = await discover(["./..."], root);
  const names = folders.flatMap(({ fileNames }) => fileNames);
  // A package of a monorepo has copies of its own, which the code generated there imports.
  const withCopies = [config, ...folders.map((folder) => folder.config)].flatMap((found) =>
    found && ejectedFolders(found).size > 0 ? found.root : [],
  );
  const hasSources = names.some((name) => isAfFile(name) || looksGenerated(name));
  return [
    ...[...new Set(withCopies)].map((folder) => ({ words: ["eject"], folder })),
    ...(hasSkills(config) ? [{ words: ["skills", "install"] }] : []),
    ...(hasSources ? [{ words: ["gen"] }, { words: ["check"] }] : []),
  ];
}

function installCommand(manager: Manager, root: string, { field, spec }: Dependency, pin: string): string[] {
  if (pin === spec && kindOf(pin) === "folder") return commandOf(manager, "install");
  // The lockfile holds the branch at a commit, which only an update lets go of.
  if (pin === spec && kindOf(pin) === "git") {
    return commandOf(manager, "upgrade", manager === "yarn@berry" ? ["--recursive", "agentflow"] : ["agentflow"]);
  }
  const optional = manager === "bun" ? "--optional" : "-O";
  const flags = { dependencies: [], devDependencies: ["-D"], optionalDependencies: [optional] }[field];
  const isWorkspaceRoot = "workspaces" in readManifest(root)! || existsSync(join(root, "pnpm-workspace.yaml"));
  return commandOf(manager, "add", [...flags, `agentflow@${pin}`], isWorkspaceRoot);
}

function installedAf(manager: Manager, root: string): string[] {
  // Plug'n'Play has no node_modules.
  if (manager === "yarn@berry") return ["yarn", "run", "--binaries-only", "af"];
  const manifest = findUp("node_modules/agentflow/package.json", root);
  const bin = manifest ? readManifest(dirname(manifest))!.bin : undefined;
  if (!bin?.af) throw new UserError("the package that was installed has no af command; check where it comes from");
  return [process.execPath, join(dirname(manifest!), bin.af)];
}
