import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Command } from "commander";
import { addressesIn, reportConflicts } from "../analysis/address.ts";
import { hasErrors } from "../diagnostics/diagnostic.ts";
import { emitOpenApi, type OpenApiSettings } from "../emit/openapi/document.ts";
import { analyze } from "../project/compile.ts";
import { discover, type Folder } from "../project/discover.ts";
import { UserError } from "../project/errors.ts";
import { findUp, writeAtomically } from "../project/files.ts";
import { readJson, type Manifest } from "../project/json-files.ts";
import { patternsOf, takePaths, type PathOptions } from "./paths.ts";
import { examples, printDiagnostics } from "./terminal.ts";

export function define(command: Command): void {
  takePaths(command)
    .description("Describe the routes and served agents in OpenAPI 3.1")
    .option("-o, --out <file>", "write to a file, as YAML if its name says so (default: print JSON)")
    .addHelpText("after", examples("af openapi", "af openapi src/api --out openapi.yaml"))
    .action(async (paths: string[], options: PathOptions & { out?: string }) => {
      const patterns = patternsOf(paths, options);
      const folders = await discover(patterns);
      const { files, diagnostics } = await analyze(folders);
      const addresses = files.flatMap(addressesIn);
      // Each directory has been checked alone, but one document holds them all.
      if (!hasErrors(diagnostics)) reportConflicts(addresses, (conflict) => diagnostics.push(conflict));
      await printDiagnostics(diagnostics);
      if (hasErrors(diagnostics)) return;
      if (!addresses[0]) throw new UserError(`no .route or .serve found in ${patterns.join(" ")}`);

      const home = folders.find(({ path }) => path === dirname(addresses[0]!.location.source.path))!;
      await output(emitOpenApi(files, settingsFor(home)), options.out);
    });
}

/** What agentflow.json leaves out comes from package.json. */
function settingsFor({ path, config }: Folder): OpenApiSettings {
  const manifestPath = findUp("package.json", path);
  const manifest = manifestPath ? readJson<Manifest>(manifestPath) : {};
  const { title, version, description, ...rest } = config?.settings.openapi ?? {};
  const info = {
    title: title ?? manifest.name ?? "API",
    version: version ?? manifest.version ?? "0.0.0",
    description,
  };
  return { info, ...rest };
}

async function output(document: object, path: string | undefined): Promise<void> {
  const json = JSON.stringify(document, null, 2);
  if (path === undefined) return console.log(json);
  const text = /\.ya?ml$/i.test(path) ? (await import("yaml")).stringify(JSON.parse(json)) : `${json}\n`;
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, text);
  console.log(`wrote ${path}`);
}
