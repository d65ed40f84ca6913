// The project's package manager.
import { readFileSync } from "node:fs";
import { detect, getUserAgent, resolveCommand, type Agent, type Command } from "package-manager-detector";
import { x } from "tinyexec";
import { UserError } from "../project/errors.ts";
import { findUp } from "../project/files.ts";

export type Manager = Agent;

/** The one that the project's files name, or else the one that started af. */
export async function managerOf(folder: string): Promise<Manager> {
  const strategies = ["lockfile", "packageManager-field", "devEngines-field", "install-metadata"] as const;
  const manager = (await detect({ cwd: folder, strategies: [...strategies] }))?.agent ?? getUserAgent() ?? "npm";
  // Every version of Yarn has a yarn.lock, but only the later ones mark it so.
  const lock = manager === "yarn" ? findUp("yarn.lock", folder) : undefined;
  return lock && readFileSync(lock, "utf8").includes("__metadata:") ? "yarn@berry" : manager;
}

export function commandOf(manager: Manager, action: Command, args: string[] = [], isAtRoot = false): string[] {
  const resolved = resolveCommand(manager, action, args, { ignoreWorkspaceRootCheck: isAtRoot });
  if (!resolved) throw new UserError(`${manager} has no ${action} command`);
  return [resolved.command, ...resolved.args];
}

/** Runs a program on this terminal. `shown` is how the user would type it. */
export async function runStep(words: string[], cwd: string, shown = words.join(" ")): Promise<void> {
  console.log(`> ${shown}`);
  const [program, ...args] = words;
  let exitCode;
  try {
    ({ exitCode } = await x(program!, args, { nodePath: false, nodeOptions: { cwd, stdio: "inherit" } }));
  } catch (error) {
    throw new UserError(`cannot run ${program}: ${(error as Error).message}`);
  }
  if (exitCode !== 0) throw new UserError(`stopped because \`${shown}\` failed`);
}
