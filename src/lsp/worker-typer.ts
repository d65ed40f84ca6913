import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { TypingResult } from "../sql/model.ts";
import type { Typer } from "../sql/typer.ts";

/** A typer in a thread of its own, which starts at the first job. It takes one job at a time. */
export function workerTyper(): Typer {
  let worker: Worker | undefined;

  function start(): Worker {
    // Standard output may be the protocol's.
    const started = new Worker(new URL("./typer.worker.js", import.meta.url), { stdout: true });
    started.stdout.pipe(process.stderr, { end: false });
    return started.once("error", () => (worker = undefined));
  }

  return {
    async type(job) {
      worker ??= start();
      worker.postMessage(job);
      const [result] = await once(worker, "message");
      return result as TypingResult;
    },
    close: async () => void (await worker?.terminate()),
  };
}
