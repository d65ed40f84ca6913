import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { Option, type Command } from "commander";
import { parsePort } from "./port.ts";
import { examples } from "./terminal.ts";

interface Options {
  mode: "stdio" | "tcp";
  port: number;
  debug: boolean;
}

export function define(command: Command): void {
  command
    .description("Run the language server, for an editor")
    .addOption(new Option("--mode <transport>", "how the editor connects").choices(["stdio", "tcp"]).default("stdio"))
    .option("--port <number>", "the port on 127.0.0.1 for --mode tcp; 0 picks a free one", parsePort, 4389)
    .option("--debug", "log each message from the editor to standard error", false)
    .addOption(new Option("--stdio", "the same as --mode stdio, which editors pass").implies({ mode: "stdio" }))
    .addOption(new Option("--clientProcessId <pid>").hideHelp())
    .addHelpText("after", examples("af lsp", "af lsp --mode tcp --port 4389"))
    .action(run);
}

async function run({ mode, port, debug }: Options): Promise<void> {
  const { serve } = await import("../lsp/server.ts");
  if (mode === "stdio") process.exit((await serve(process.stdin, process.stdout, debug)) ? 0 : 1);

  const server = createServer({ noDelay: true }, (socket) => {
    void serve(socket, socket, debug).then(() => socket.destroy());
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  console.error(`af lsp is listening on 127.0.0.1:${(server.address() as AddressInfo).port}`);
}
