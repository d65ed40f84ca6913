import { parentPort } from "node:worker_threads";
import type { TypingJob } from "../sql/model.ts";
import { createTyper } from "../sql/typer.ts";

const typer = createTyper();

// A failure that is not the user's mistake ends the thread, and the next job gets a new one.
parentPort!.on("message", async (job: TypingJob) => parentPort!.postMessage(await typer.type(job)));
