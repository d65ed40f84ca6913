import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { afBinary, createProject, repository, run, temporaryFolder } from "../support/project.js";
import { edit, prettier, release, succeed, tsx } from "./support.js";

const answer = "Order A-1042 has shipped and arrives on Friday.";
const pin = "git+https://git.example/agentflow.git#v1.0.0";
const manifestIn = (root) => JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

test("an empty folder gets an agent that runs, checks and compiles, and a tarball to install agentflow from", async () => {
  const project = createProject();
  project.remove("package.json");
  project.remove("tsconfig.json");
  const { stdout } = await succeed(project.af("init", "--no-install"));
  expect(stdout).toMatch(/ {2}npm i\n {2}npm run agent\n$/);

  const { dependencies, devDependencies, scripts } = manifestIn(project.root);
  expect(dependencies.agentflow).toMatch(/^file:vendor\/agentflow-.+\.tgz$/);
  expect(project.exists(dependencies.agentflow.slice("file:".length))).toBe(true);
  expect(Object.keys(devDependencies)).toEqual(["tsx", "@types/node", "typescript"]);
  const { output } = await succeed(tsx(project.root, scripts.agent.slice("tsx ".length)));
  expect(output).toContain('[lookup_order] {"status":"shipped","arrives":"Friday"}');
  expect(output).toContain(answer);
  await succeed(project.af("check"));
  await succeed(project.tsc());
});

test("a folder that holds only an install of agentflow becomes an ES module project, and one with code does not", async () => {
  const installed = { "package.json": { dependencies: { agentflow: pin } } };
  const [bare, used] = [createProject(installed), createProject({ ...installed, "lib/old.js": "exports.a = 1;" })];
  for (const project of [bare, used]) await succeed(project.af("init", "--no-install"));
  expect([manifestIn(bare.root).type, manifestIn(used.root).type]).toEqual(["module", undefined]);

  bare.write({ "top.ts": 'console.log(await Promise.resolve("awaited"));' });
  expect((await tsx(bare.root, "top.ts")).output).toContain("awaited");
});

test("an existing CommonJS project keeps all that it has", async () => {
  const own = { type: "commonjs", scripts: { agent: "node mine.js" }, dependencies: { agentflow: pin } };
  const files = {
    "tsconfig.json": '{ "compilerOptions": { "module": "nodenext", "types": ["node"], "noEmit": true } } // Mine.\n',
    ".gitignore": "node_modules",
    "agentflow.json": "{}",
  };
  const project = createProject({ ...files, "package.json": JSON.stringify(own, null, "\t").replaceAll("\n", "\r\n") });
  const { stdout } = await succeed(project.af("init", "--no-install"));
  expect(stdout).toContain("tsx src/support/main.ts");
  expect(manifestIn(project.root)).toMatchObject({ ...own, scripts: { ...own.scripts, "af:gen": "af gen" } });
  expect(project.read("package.json")).toMatch(/^\{\r\n\t"type"/);
  for (const [name, text] of Object.entries(files)) expect(project.read(name)).toBe(text);
  expect((await tsx(project.root, "src/support/main.ts")).output).toContain(answer);
  await succeed(project.tsc());

  edit(project.path("src/support/main.ts"), "Acme", "Mine");
  edit(project.path("src/support/support.af"), "Be brief.", "Be kind.");
  await succeed(project.af("init"));
  expect(project.read("src/support/main.ts")).toContain("Mine");
  expect(project.read("src/support/support.af")).toContain("Be kind.");
});

test.each(["main.ts", "support.af"])("a folder that has the user's own %s is left to the user", async (name) => {
  const project = createProject({ "package.json": { dependencies: { agentflow: pin } }, [`src/support/${name}`]: "" });
  await succeed(project.af("init", "--no-install"));
  expect(readdirSync(project.path("src/support"))).toEqual([name]);
  expect(manifestIn(project.root).scripts.agent).toBe("tsx src/support-2/main.ts");
  expect((await succeed(project.af("init"))).stdout).toContain("kept src/support-2/main.ts");
});

test("what it writes passes the project's Prettier", async () => {
  const project = createProject(
    { ".prettierrc": "useTabs: true\n", "package.json": { dependencies: { agentflow: pin } } },
    { packages: ["prettier"] },
  );
  project.remove("tsconfig.json");
  await succeed(project.af("init", "--no-install"));
  await prettier(project.root, "--check", ".");
});

test("run from a git install, as npx makes, it pins the same URL", async () => {
  const { root } = release("1.0.0");
  const installer = dirname(root);
  renameSync(root, join(installer, "node_modules/agentflow"));
  writeFileSync(join(installer, "package.json"), JSON.stringify({ dependencies: { agentflow: pin } }));
  const installed = join(installer, "node_modules/agentflow");
  writeFileSync(join(installed, "package.json"), JSON.stringify(manifestIn(repository)));
  const cwd = temporaryFolder();
  const init = (folder) =>
    run(process.execPath, [join(installed, "dist/lib/af.cjs"), "init", folder, "--no-install"], { cwd });
  expect(await init("My App")).toMatchObject({ code: 0, stdout: expect.stringContaining("cd 'My App'\n") });
  expect((await init("My App/package.json")).stderr).toBe("af: My App/package.json is a file, not a folder\n");
  expect(manifestIn(join(cwd, "My App"))).toMatchObject({ name: "my-app", dependencies: { agentflow: pin } });
});

test("a broken package.json is reported before anything is written", async () => {
  const project = createProject({ "package.json": "{ name: 1 }" });
  expect(await project.af("init")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("package.json is not valid JSON"),
  });
  expect(readdirSync(project.root)).toEqual(["node_modules", "package.json", "tsconfig.json"]);
});

test("agentflow.json names a JSON Schema that describes each setting and agrees with af", async () => {
  const project = createProject({ "package.json": { dependencies: { agentflow: pin } } });
  await succeed(project.af("init", "--no-install"));
  const config = JSON.parse(project.read("agentflow.json"));
  const schema = JSON.parse(project.read(config.$schema));
  for (const setting of Object.values(schema.properties)) expect(setting.description).toBeTruthy();
  const validate = new Ajv().compile(schema);
  for (const [settings, isValid] of [
    [config, true],
    [{ sql: { int8: "bigint" } }, false],
    [{ eject: {} }, false],
  ]) {
    project.write({ "agentflow.json": settings });
    expect([validate(settings), (await project.af("lint")).code === 0]).toEqual([isValid, isValid]);
  }
});

test.runIf(process.env.TEST_INSTALLS)(
  "from nothing, it installs what the agent needs",
  { timeout: 600_000 },
  async () => {
    const cwd = temporaryFolder();
    await succeed(run(process.execPath, [afBinary, "init"], { cwd }));
    expect((await succeed(run("npm", ["run", "agent"], { cwd }))).stdout).toContain(answer);
    await succeed(run("npm", ["run", "af:check"], { cwd }));
    await succeed(run("npm", ["exec", "--no", "tsc"], { cwd }));
  },
);
