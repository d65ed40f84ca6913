import type { Command } from "commander";
import { upgrade } from "../upgrade/upgrade.ts";
import { examples } from "./terminal.ts";

export function define(command: Command): void {
  command
    .description("Install another version of agentflow, then upgrade ejected folders, skills and generated code")
    .argument("[version]", "a version, a git ref, or a git URL or tarball to move to (default: the latest)")
    .addHelpText("after", examples("af upgrade", "af upgrade 0.2.0", "af upgrade ./vendor/agentflow-0.2.0.tgz"))
    .action((target: string | undefined) => upgrade(target, process.cwd()));
}
