import { relative } from "node:path";
import { compile, renderDiagnostic, writeOutputs } from "agentflow/compiler";
import { createProject } from "./project.js";

/** Compiles files in this process, which is quicker than the CLI when there are many cases. */
export async function compileFiles(files) {
  const project = createProject(typeof files === "string" ? { "main.af": files } : files);
  const compilation = await compile(["./..."], { cwd: project.root });
  writeOutputs(compilation);
  const showPath = (path) => relative(project.root, path);
  const report = compilation.diagnostics.map((diagnostic) => renderDiagnostic(diagnostic, { showPath })).join("\n\n");
  return { project, report, codes: compilation.diagnostics.map(({ code }) => code), ...compilation };
}

/** The generated module of a source that has no diagnostics. */
export async function moduleOf(source) {
  const { project, report } = await compileFiles(source);
  if (report) throw new Error(report);
  return project.load("main_af.ts");
}
