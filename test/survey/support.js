import { createProject } from "../support/project.js";

/** Surveys files in one run, and gives each one's sites as `kind name` in source order. */
export async function surveyFiles(files) {
  const { code, stdout, stderr } = await createProject(files).af("survey", "--json");
  if (code !== 0) throw new Error(stderr);
  const report = JSON.parse(stdout);
  const sitesIn = (file) =>
    report.sites
      .filter((site) => site.file === file)
      .sort((a, b) => a.line - b.line)
      .map(({ kind, name }) => `${kind} ${name}`.trim());
  return { report, sitesIn };
}

export const prose = "Read the whole ticket before you answer, and keep to what the customer asked for. ".repeat(3);
