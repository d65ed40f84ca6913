import { runProgram } from "./program.ts";

void runProgram({ gen: () => import("./gen.ts") });
