import { mkdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { afBinary, createProject, repository, run } from "../support/project.js";

// In Neovim's own terminal, this variable names a socket.
const { NVIM = "", ...env } = process.env;
const hasNeovim = statSync(NVIM, { throwIfNoEntry: false })?.isFile();

test.runIf(hasNeovim)(
  "Neovim, set up as the docs say, gets diagnostics, completion, definition and rename",
  async () => {
    const agent = (variable, type, tool) =>
      `\uFEFF.title Support\r\n🌟 <!${variable} ${type}> é <!${variable}>\r\n\r\n.agent support\r\n.tools ${tool}\r\n`;
    const project = createProject({
      "init.lua": /^```lua\n([^]*?)^```/m.exec(readFileSync(join(repository, "docs/editors.md"), "utf8"))[1],
      "src/agent.af": agent("count", "itn", "lookup_order"),
      "src/tools.af": ".tool lookup_order\nLoads an order.\n",
    });
    mkdirSync(project.path("node_modules/.bin"));
    symlinkSync(afBinary, project.path("node_modules/.bin/af"));

    const { code, stdout, stderr } = await run(
      NVIM,
      ["--clean", "-u", "init.lua", "-l", join(import.meta.dirname, "neovim.lua")],
      {
        cwd: project.root,
        env: { ...env, XDG_STATE_HOME: project.path(".state") },
      },
    );
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout)).toEqual({
      diagnostic: { code: "AF008", text: "itn" },
      completions: expect.arrayContaining(["lookup_order"]),
      token: "variable",
      definition: ".tool lookup_order",
    });
    expect(project.read("src/agent.af")).toBe(agent("total", "int", "find_order"));
    expect(project.read("src/tools.af")).toBe(".tool find_order\nLoads an order.\n");
  },
);
