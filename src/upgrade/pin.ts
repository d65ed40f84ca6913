// What package.json says of agentflow, and what it should say next. A version never changes where it comes from.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { x } from "tinyexec";
import { UserError } from "../project/errors.ts";
import { relativePath } from "../project/files.ts";

export type PinKind = "git" | "tarball" | "folder" | "registry";

const versionPattern = /^v?(\d+\.\d+\.\d+(?:-[\w.-]+)?)$/;
const gitHosts: Record<string, string> = { github: "github.com", gitlab: "gitlab.com", bitbucket: "bitbucket.org" };

export function kindOf(pin: string): PinKind {
  const [place] = splitRef(pin);
  if (/^(?:git[+:@]|ssh:|github:|gitlab:|bitbucket:|gist:)/.test(place)) return "git";
  if (/\.(?:tgz|tar\.gz|tar)(?:\?|$)/.test(place)) return "tarball";
  if (place.startsWith("http")) {
    if (/\.git$|^https?:\/\/(?:github\.com|gitlab\.com|bitbucket\.org)\/[^/]+\/[^/]+\/?$/.test(place)) return "git";
    if (place.includes("://")) return "tarball";
  }
  if (/^(?:file:|link:|portal:|workspace:|catalog:|\.|\/|~\/|[a-z]:[\\/])/i.test(place)) return "folder";
  return /^[\w-]+\/[\w.-]+$/.test(place) ? "git" : "registry";
}

/** A pin that was written in one folder, as it is written in another. Only a path differs. */
export function movePin(pin: string, from: string, to: string): string {
  const isPath = ["tarball", "folder"].includes(kindOf(pin)) && !/^(?!file:)\w{2,}:/.test(pin);
  if (!isPath) return pin;
  const path = resolve(from, pin.replace(/^file:(?:\/\/(?=\/))?/, ""));
  if (!existsSync(path)) throw new UserError(`${path}: no such file or folder`);
  return `file:${relativePath(to, path)}`;
}

/** The pin for a version, a git ref or a whole new source. With none of them, for the latest that its source has. */
export async function nextPin(pin: string, target: string | undefined, cwd: string, root: string): Promise<string> {
  const wanted = target?.replace(/^agentflow@/, "").replace(/^(?:latest|agentflow)$/, "") || undefined;
  const kind = kindOf(pin);
  // `fix/retries` is more likely a branch of the repository in use than someone else's repository.
  const isRef = kind === "git" && /^\w[\w./-]*$/.test(wanted ?? "") && kindOf(wanted!) !== "tarball";
  if (wanted && !isRef && (kindOf(wanted) !== "registry" || wanted.startsWith("npm:"))) {
    return movePin(wanted, cwd, root);
  }
  if (kind === "git") return nextGitPin(pin, wanted);
  if (kind === "registry") return `${/^npm:@?[^@]+/.exec(pin)?.[0].concat("@") ?? ""}${wanted ?? "latest"}`;
  if (!wanted) return pin;

  const version = versionPattern.exec(wanted)?.[1];
  const current = /(\d+\.\d+\.\d+(?:-[\w.-]+?)?)\.(?:tgz|tar\.gz|tar)(?:[?#]|$)/.exec(pin)?.[1];
  if (!version || !current) {
    throw new UserError(`agentflow comes from ${pin}, so there is no telling where ${wanted} is; give its path or URL`);
  }
  return movePin(splitRef(pin)[0].replaceAll(current, version), root, root);
}

async function nextGitPin(pin: string, wanted: string | undefined): Promise<string> {
  const [repository, ref = ""] = splitRef(pin);
  const isTagged = versionPattern.test(ref);
  if (wanted) {
    const needsPrefix = /^\d/.test(wanted) && versionPattern.test(wanted) && !(isTagged && /^\d/.test(ref));
    return `${repository}#${needsPrefix ? "v" : ""}${wanted}`;
  }
  if (isTagged) return `${repository}#${await latestTag(repository, ref)}`;
  // A branch is followed. A commit leads nowhere, so the default branch takes its place.
  return /^(?:commit=)?[\da-f]{7,40}$/.test(ref) ? repository : pin;
}

async function latestTag(repository: string, current: string): Promise<string> {
  const [, host = "github", path] = /^(?:(github|gitlab|bitbucket):)?([\w-]+\/[\w./-]+)$/.exec(repository) ?? [];
  const url = path
    ? `https://${gitHosts[host]}/${path}`
    : repository.replace(/^git\+/, "").replace(/^ssh:\/\/(?=[^/]+:\D)/, "");
  const { exitCode, stdout, stderr } = await x("git", ["ls-remote", "--tags", "--refs", "--", url]);
  if (exitCode !== 0)
    throw new UserError(`cannot list the versions at ${url}; name the one you want\n${stderr.trim()}`);

  const releases = stdout.match(/(?<=refs\/tags\/)v?\d+\.\d+\.\d+$/gm) ?? [];
  const numberOf = (tag: string) => tag.replace(/^v|-.*/g, "");
  // The sort is stable, so a release comes after its prerelease.
  return [current, ...releases].sort((a, b) => numberOf(a).localeCompare(numberOf(b), "en", { numeric: true })).at(-1)!;
}

function splitRef(pin: string): [place: string, ref?: string] {
  return pin.split("#", 2) as [string, string?];
}
