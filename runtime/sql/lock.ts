// Two processes that open one PGlite folder silently lose each other's writes, and PGlite does not stop them.

interface Claim {
  pid: number;
  /** When the process started, which tells it from an earlier one with the same id. */
  started: number;
  host: string;
}

const heartbeatMs = 5_000;
const abandonedAfterMs = 60_000;

/**
 * Takes the folder's lock, or throws, and returns the function that releases it. Each opener files a claim of its own
 * and then looks for others, so two can never both win, not even when both find the claim of a process that died.
 */
export function lockFolder(folder: string): () => void {
  // Not imports, so that bundlers for other runtimes have nothing to resolve.
  const fs = process.getBuiltinModule("node:fs");
  const os = process.getBuiltinModule("node:os");
  const { join } = process.getBuiltinModule("node:path");

  const self: Claim = {
    pid: process.pid,
    started: Math.round(Date.now() - process.uptime() * 1000),
    host: encodeURIComponent(os.hostname()),
  };
  const claims = join(folder, "agentflow.lock");
  const own = join(claims, ["v1", self.pid, self.started, crypto.randomUUID(), self.host].join("+"));
  fs.mkdirSync(claims, { recursive: true });
  fs.writeFileSync(own, "");

  for (const name of fs.readdirSync(claims)) {
    const path = join(claims, name);
    const touched = fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    const [, pid, started, , host] = name.split("+");
    if (path === own || touched === undefined || host === undefined) continue;
    const isSinceBoot = touched > Date.now() - os.uptime() * 1000 - abandonedAfterMs;
    if (isSinceBoot && isHeld({ pid: Number(pid), started: Number(started), host }, touched, self)) {
      fs.rmSync(own);
      throw new Error(`the database in ${folder} is in use by process ${pid} on ${host}; if not, delete ${path}`);
    }
    fs.rmSync(path, { force: true });
  }

  const heartbeat = setInterval(() => fs.utimes(own, new Date(), new Date(), () => {}), heartbeatMs).unref();
  const release = () => {
    clearInterval(heartbeat);
    process.off("exit", release);
    fs.rmSync(own, { force: true });
  };
  process.on("exit", release);
  return release;
}

function isHeld(claim: Claim, touched: number, self: Claim): boolean {
  const isFresh = Date.now() - touched < abandonedAfterMs;
  if (claim.host !== self.host) return isFresh;
  // A restarted container gives its process the id that it had before.
  if (claim.pid === self.pid) return touched >= self.started || Math.abs(claim.started - self.started) < 100;
  try {
    return process.kill(claim.pid, 0);
  } catch (error) {
    return (error as { code?: unknown }).code === "EPERM";
  }
}
