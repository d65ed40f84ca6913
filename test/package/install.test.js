// The package as users get it. Installing needs the registry, so those tests run when TEST_INSTALLS is set.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { afBinary, createProject, repository, run, strictFlags, temporaryFolder } from "../support/project.js";
import { startProvider } from "../support/providers/index.js";

const tool = (name) => join(repository, "node_modules/.bin", name);

async function succeed(program, args, cwd) {
  const result = await run(program, args, { cwd });
  expect(result.code, result.output).toBe(0);
  return result.stdout;
}

/** The working tree as a git repository of its own, so that packing it never rebuilds this checkout. */
async function copyOfCheckout() {
  const copy = temporaryFolder();
  const tracked = await succeed("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], repository);
  for (const file of tracked.split("\0").filter(Boolean)) cpSync(join(repository, file), join(copy, file));
  await succeed("git", ["init", "-q"], copy);
  await succeed("git", ["add", "."], copy);
  await succeed("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Copy"], copy);
  return copy;
}

test("every export loads with import and with require", async () => {
  const specifiers = Object.keys(manifest.exports)
    .filter((key) => !key.endsWith(".json"))
    .map((key) => `agentflow${key.slice(1)}`);
  const project = createProject({
    "load.cjs": `(async () => { for (const name of ${JSON.stringify(specifiers)}) {
      if (Object.keys(require(name)).length === 0 || Object.keys(await import(name)).length === 0) throw new Error(name);
    } })();`,
  });
  await succeed(process.execPath, ["load.cjs"], project.root);
});

test.runIf(process.env.TEST_INSTALLS).each([9, 10])(
  "ESLint %i has nothing to say of generated files",
  { timeout: 600_000 },
  async (major) => {
    const root = temporaryFolder();
    writeFileSync(join(root, "package.json"), JSON.stringify({ type: "module" }));
    writeFileSync(join(root, "hello.af"), "Hello");
    cpSync(join(import.meta.dirname, "app/support.af"), join(root, "support.af"));
    writeFileSync(
      join(root, "eslint.config.js"),
      'import ts from "typescript-eslint"; export default ts.configs.recommended;',
    );
    await succeed("npm", ["add", `eslint@${major}`, "typescript-eslint", "typescript@5"], root);
    await succeed(process.execPath, [afBinary, "gen"], root);
    expect(await succeed(join(root, "node_modules/.bin/eslint"), ["hello_af.ts", "support_af.ts"], root)).toBe("");
  },
);

describe.runIf(process.env.TEST_INSTALLS)("installed", () => {
  const sources = {};
  beforeAll(async () => {
    const copy = await copyOfCheckout();
    await succeed("npm", ["ci"], copy);
    sources.tarball = join(copy, (await succeed("npm", ["pack", "--silent"], copy)).trim());
    sources.git = `git+${pathToFileURL(copy).href}#${(await succeed("git", ["rev-parse", "HEAD"], copy)).trim()}`;
  }, 600_000);

  test("the tarball passes publint and arethetypeswrong", async () => {
    await succeed(tool("publint"), ["run", "--strict", sources.tarball], repository);
    await succeed(tool("attw"), [sources.tarball, "--profile", "esm-only"], repository);
  });

  test.each([
    ["npm", "tarball"],
    ["npm", "git"],
    ["pnpm", "tarball"],
    ["pnpm", "git"],
  ])(
    "with %s from the %s, an agent compiles and calls a tool through both SDKs",
    { timeout: 600_000 },
    async (manager, source) => {
      const root = temporaryFolder();
      cpSync(join(import.meta.dirname, "app"), root, { recursive: true });
      writeFileSync(join(root, "package.json"), JSON.stringify({ type: "module" }));
      // pnpm builds a git dependency only when it is listed.
      writeFileSync(join(root, "pnpm-workspace.yaml"), `onlyBuiltDependencies:\n  - "agentflow@${sources.git}"\n`);
      writeFileSync(
        join(root, "tsconfig.json"),
        JSON.stringify({ compilerOptions: { ...strictFlags, noEmit: false, module: "nodenext" } }),
      );
      const packages = ["add", sources[source], "@anthropic-ai/sdk", "openai", "typescript", "@types/node@20"];
      await succeed(
        ...(manager === "npm" ? ["npm", packages] : ["npm", ["exec", "--yes", "pnpm@10", "--", ...packages]]),
        root,
      );

      const binary = (name) => join(root, "node_modules/.bin", name);
      await succeed(binary("af"), ["gen"], root);
      await succeed(binary("af"), ["check"], root);
      await succeed(binary("tsc"), ["--noEmit", "--module", "esnext", "--moduleResolution", "bundler"], root);
      await succeed(binary("tsc"), [], root);

      for (const api of ["anthropic", "openaiChat"]) {
        const server = await startProvider(api);
        onTestFinished(() => server.close());
        server.reply({ calls: [{ name: "find_parcel", args: { code: "P7" } }] }, "It is in Bergen.");
        expect(await succeed(process.execPath, ["main.js", api, JSON.stringify(server.options)], root)).toBe(
          "It is in Bergen.\n",
        );
        for (const sent of ["Northpost", "P7 is in Bergen"]) expect(JSON.stringify(server.requests[1])).toContain(sent);
      }
    },
  );
});
