// A worker process for threads.js. It reports the moment of each model call, on the clock that processes share.
import { Agent } from "agentflow";
import { postgresThreads } from "agentflow/thread-pg";
import { startWorker, threadQueue } from "agentflow/worker";
import { connect } from "../test/support/postgres.js";

const [connectionString] = process.argv.slice(2);
const model = {
  async generate() {
    process.send(String(process.hrtime.bigint()));
    return { message: { role: "assistant", content: "Done." } };
  },
};
const agent = new Agent({ model });
const store = postgresThreads(connect(connectionString), { queue: await threadQueue({ connectionString }) });
startWorker({ store, resolve: () => ({ agent }) });
process.on("disconnect", () => process.exit());
process.send("ready");
