// Real package managers on local tarballs and repositories. TEST_INSTALLS adds git, and those other than npm.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { afBinary, createProject, run, temporaryFolder } from "../support/project.js";
import { edit, folderWithDependencies, git, release, succeed, supportSource } from "./support.js";

const constants = (a, b) => `export const a = ${a};\n\nexport const between = 0;\n\nexport const b = ${b};\n`;
const sources = (b) => ({ "runtime/tool/one.ts": constants(1, b), "runtime/tool/two.ts": constants(1, b) });

const managers = {
  npm: {},
  pnpm: { package: "pnpm@10" },
  yarn: { package: "yarn@1", files: { ".yarnrc": "disable-self-update-check true\n" } },
  "yarn 4": { package: "@yarnpkg/cli-dist@4", files: { ".yarnrc.yml": "nodeLinker: node-modules\n" } },
  bun: { package: "bun@1" },
};

const tarballs = temporaryFolder();
let first, second;
beforeAll(async () => {
  [first, second] = [release("1.9.0", sources(1)), release("1.10.0", sources(2))];
  for (const { root } of [first, second]) {
    await succeed(run("npm", ["pack", "--ignore-scripts", "--pack-destination", tarballs], { cwd: root }));
  }
});

describe.each(Object.keys(managers).filter((name) => name === "npm" || process.env.TEST_INSTALLS))(
  "with %s",
  (name) => {
    const program = name.split(" ")[0];
    const scratch = temporaryFolder();
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([key]) => key !== "npm_config_user_agent")),
      PATH: join(scratch, "node_modules/.bin") + delimiter + process.env.PATH,
      npm_config_offline: "true",
      npm_config_audit: "false",
      npm_config_update_notifier: "false",
      npm_config_cache: join(scratch, "npm"),
      npm_config_store_dir: join(scratch, "pnpm"),
      BUN_INSTALL_CACHE_DIR: join(scratch, "bun"),
      YARN_CACHE_FOLDER: join(scratch, "yarn"),
      YARN_GLOBAL_FOLDER: join(scratch, "yarn-global"),
      YARN_ENABLE_TELEMETRY: "0",
      YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
      DO_NOT_TRACK: "1",
    };
    if (program === "yarn") delete env.npm_config_offline;
    beforeAll(async () => {
      if (name !== "npm") await succeed(run("npm", ["install", "--prefix", scratch, managers[name].package]));
    });

    async function install(field, pin) {
      const root = join(folderWithDependencies(), "app");
      const path = (file) => join(root, file);
      mkdirSync(root);
      cpSync(tarballs, path("vendor"), { recursive: true });
      const files = {
        "package.json": JSON.stringify({ name: "app", [field]: { agentflow: pin } }),
        ...managers[name].files,
      };
      for (const [file, text] of Object.entries(files)) writeFileSync(path(file), text);
      await succeed(run(program, ["install"], { cwd: root, env }));
      const read = (file) => readFileSync(path(file), "utf8");
      return {
        path,
        read,
        pin: () => JSON.parse(read("package.json"))[field].agentflow,
        version: () => JSON.parse(read("node_modules/agentflow/package.json")).version,
        af: (...args) => run(process.execPath, ["node_modules/agentflow/dist/lib/af.cjs", ...args], { cwd: root, env }),
      };
    }

    test("an upgrade merges one copy, stops at a conflict in another, and finishes once that is resolved", async () => {
      const app = await install("devDependencies", "file:vendor/agentflow-1.9.0.tgz");
      writeFileSync(app.path("support.af"), supportSource);
      await succeed(app.af("eject", "tool"));
      await succeed(app.af("skills", "install", "--dir", "skills"));
      const [one, two] = ["src/agentflow/tool/one.ts", "src/agentflow/tool/two.ts"];
      edit(app.path(one), "a = 1", "a = 7");
      edit(app.path(two), "b = 1", "b = 7");

      const stopped = await app.af("upgrade", "1.10.0");
      expect(stopped.code).toBe(1);
      expect(stopped.stderr).toContain("stopped because `af eject` failed");
      expect(app.pin()).toMatch(/^file:(\.\/)?vendor\/agentflow-1\.10\.0\.tgz$/);
      expect(app.read(one)).toContain(constants(7, 2));
      expect(app.read(two)).toContain(
        "<<<<<<< your copy\nexport const b = 7;\n=======\nexport const b = 2;\n>>>>>>> af 1.10.0\n",
      );
      expect(app.read("support_af.ts")).toContain("af 1.9.0");

      writeFileSync(app.path(two), app.read(two).replace(/<{7}[^]*/, "export const b = 8;\n"));
      expect((await succeed(app.af("upgrade"))).stdout).toContain("ok checked=1");
      expect(app.read(two)).toContain(constants(1, 8));
      expect(app.read("support_af.ts")).toContain("af 1.10.0");
      expect(app.read("skills/agentflow/SKILL.md")).toContain("af 1.10.0");
    });

    test.runIf(name === "npm")("an upgrade reaches the copies of a package further down", async () => {
      const app = await install("dependencies", "file:vendor/agentflow-1.9.0.tgz");
      mkdirSync(app.path("api"));
      writeFileSync(app.path("api/agentflow.json"), JSON.stringify({ ejected: { tool: "lib/tool" } }));
      await succeed(first.af(app.path("api"), "eject"));
      expect((await succeed(app.af("upgrade", "1.10.0"))).stdout).toContain("> af eject (in api)");
      expect(app.read("api/lib/tool/one.ts")).toContain(constants(1, 2));
    });

    // Yarn 4 cannot install from a git+file URL.
    test.runIf(process.env.TEST_INSTALLS && name !== "yarn 4")(
      "from git, it follows tags and branches of the same repository",
      async () => {
        const repository = join(temporaryFolder(), "agentflow.git");
        const publish = async ({ root }, tag) => {
          cpSync(root, repository, { recursive: true });
          await git(repository, "init", "-q", "--initial-branch=main");
          await git(repository, "add", ".");
          await git(repository, "commit", "-qm", tag);
          await git(repository, "tag", tag);
        };
        await publish(first, "v1.9.0");
        const url = `git+${pathToFileURL(repository).href}`;
        const [tagged, following] = [
          await install("dependencies", `${url}#v1.9.0`),
          await install("dependencies", `${url}#main`),
        ];
        await publish(second, "v1.10.0");

        await succeed(following.af("upgrade"));
        expect([following.pin(), following.version()]).toEqual([`${url}#main`, "1.10.0"]);
        await succeed(tagged.af("upgrade"));
        expect([tagged.pin(), tagged.version()]).toEqual([`${url}#v1.10.0`, "1.10.0"]);
        await succeed(tagged.af("upgrade", "1.9.0"));
        expect([tagged.pin(), tagged.version()]).toEqual([`${url}#v1.9.0`, "1.9.0"]);
      },
    );
  },
);

describe.skipIf(process.platform === "win32")("the next pin", () => {
  /** Runs `af upgrade` with an npm that prints its arguments and fails. */
  async function upgrade(pin, ...args) {
    const project = createProject({ "package.json": { dependencies: { agentflow: pin } }, "sub/new.tgz": "" });
    writeFileSync(project.path("npm"), '#!/bin/sh\necho "asked: $*"\nexit 1\n', { mode: 0o755 });
    const env = { PATH: project.root };
    return run(process.execPath, [afBinary, "upgrade", ...args], { cwd: project.path("sub"), env });
  }

  test.each([
    ["github:acme/agentflow#v1.0.0", ["1.2.0"], "github:acme/agentflow#v1.2.0"],
    ["acme/agentflow#1.0.0", ["1.2.0"], "acme/agentflow#1.2.0"],
    ["git+ssh://git@git.example/a.git#0a1b2c3", [], "git+ssh://git@git.example/a.git"],
    ["https://git.example/a.git", ["fix/retries"], "https://git.example/a.git#fix/retries"],
    [
      "https://files.example/v1.0.0/agentflow-1.0.0.tgz",
      ["v1.2.0"],
      "https://files.example/v1.2.0/agentflow-1.2.0.tgz",
    ],
    ["github:acme/agentflow", ["new.tgz"], "file:sub/new.tgz"],
    ["github:acme/agentflow", ["agentflow@1.2.0"], "github:acme/agentflow#v1.2.0"],
    ["file:old.tgz", ["github:acme/agentflow"], "github:acme/agentflow"],
    ["npm:@acme/agentflow@^1.0.0", [], "npm:@acme/agentflow@latest"],
  ])("of %s with %j is %s", async (pin, args, next) => {
    const { code, stdout } = await upgrade(pin, ...args);
    expect(stdout).toContain(`asked: i agentflow@${next}\n`);
    expect(code).toBe(1);
  });

  test.each([
    ["file:../agentflow", "1.2.0", "give its path or URL"],
    ["file:agentflow.tgz", "next", "give its path or URL"],
    ["file:agentflow-1.0.0.tgz", "1.2.0", "agentflow-1.2.0.tgz: no such file"],
    [undefined, "1.2.0", "no package.json here or above lists agentflow"],
  ])("of %s with %s is never looked for in a registry", async (pin, target, message) => {
    expect(await upgrade(pin, target)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
  });
});
