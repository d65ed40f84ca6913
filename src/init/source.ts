// How a new project can depend on the agentflow that is running. A registry's package of that name is someone else's.
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, sep } from "node:path";
import { x } from "tinyexec";
import { UserError } from "../project/errors.ts";
import { dependencyOn, readManifest } from "../project/json-files.ts";
import { packageRoot, version } from "../project/package.ts";
import { kindOf } from "../upgrade/pin.ts";

/** The URL that this af was installed from. Failing that, a tarball of it in the project, which any clone can install. */
export async function pinFor(root: string): Promise<string> {
  const url = installedFrom();
  if (url) return url;
  const tarball = `vendor/agentflow-${version}.tgz`;
  if (!existsSync(join(root, tarball))) await packInto(join(root, "vendor"));
  return `file:${tarball}`;
}

/** npx and its like install into a project of their own, whose package.json has the URL. */
function installedFrom(): string | undefined {
  const [installer, ...inside] = packageRoot.split(`${sep}node_modules${sep}`);
  const pin = inside.length > 0 ? dependencyOn("agentflow", readManifest(installer!))?.spec : undefined;
  if (pin === undefined) return undefined;
  return kindOf(pin) === "git" || (kindOf(pin) === "tarball" && /^https?:/.test(pin)) ? pin : undefined;
}

async function packInto(folder: string): Promise<void> {
  // A copy without scripts is packed, since some versions of npm would rebuild the package even when told not to.
  const staging = mkdtempSync(join(tmpdir(), "agentflow-"));
  try {
    const manifest = readManifest(packageRoot)!;
    for (const name of [...manifest.files!, "LICENSE", "README.md"]) {
      const path = join(packageRoot, name);
      if (existsSync(path)) cpSync(path, join(staging, name), { recursive: true });
    }
    writeFileSync(join(staging, "package.json"), JSON.stringify({ ...manifest, scripts: {} }, null, 2));
    mkdirSync(folder, { recursive: true });
    const { exitCode, stderr } = await x("npm", ["pack", "--pack-destination", folder], {
      nodeOptions: { cwd: staging },
    });
    if (exitCode !== 0) throw new UserError(`npm could not pack agentflow:\n${stderr.trim()}`);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
