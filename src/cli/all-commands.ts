import { runProgram } from "./program.ts";

// Each command's file is loaded only when it runs or its help is shown.
void runProgram({
  init: () => import("./init.ts"),
  gen: () => import("./gen.ts"),
  check: () => import("./check.ts"),
  lint: () => import("./lint.ts"),
  fmt: () => import("./fmt.ts"),
  run: () => import("./run.ts"),
  test: () => import("./test.ts"),
  dev: () => import("./dev.ts"),
  openapi: () => import("./openapi.ts"),
  mcp: () => import("./mcp.ts"),
  lsp: () => import("./lsp.ts"),
  eject: () => import("./eject.ts"),
  upgrade: () => import("./upgrade.ts"),
  skills: () => import("./skills.ts"),
  survey: () => import("./survey.ts"),
});
