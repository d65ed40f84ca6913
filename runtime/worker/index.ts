export { threadQueue, type ThreadQueue, type ThreadQueueOptions } from "./queue.ts";
export { startWorker, type ThreadWorker, type WorkerOptions } from "./worker.ts";
