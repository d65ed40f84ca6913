import { describe, expect, onTestFinished, test } from "vitest";
import { startProvider } from "../support/providers/index.js";
import { support, supportModel, workbench } from "./support.js";

describe("a prompt", () => {
  const project = workbench({
    "card.af": ".title User Card\n<!user.name> is <!user.age int>.\n",
    "broken.af": ".title Broken\n<?open>\n",
    "comma.json": '{\r\n  "user": {},\r\n}',
    "input.json": '\uFEFF{ "user": { "name": "Ada", "age": 36 } }\r\n',
  });

  test("takes flags, typed by its variables", async () => {
    expect((await project.af("run", "User Card", "-i", "user.name=007", "-i", "user.age=7")).output).toBe(
      "007 is 7.\n",
    );
  });

  test("takes a file that flags override, or standard input", async () => {
    const fromFile = await project.af("run", "UserCard", "--input-file", "input.json", "-i", "user.age=37", "--json");
    expect(JSON.parse(fromFile.stdout)).toEqual({ text: "Ada is 37." });
    expect((await project.afWith({ input: project.read("input.json") }, "run", "user_card")).output).toBe(
      "Ada is 36.\n",
    );
  });

  test.each([
    [["User Crad"], "Did you mean `User Card`?"],
    [
      ["UserCard", "-i", "user.nmae=Ada", "-i", "user.age=old"],
      /Did you mean `name`\?\n.*expected an integer, got "old"/,
    ],
    [["UserCard"], "`input.user` is required"],
    [["Broken"], "AF003"],
    [["UserCard", "--input-file", "comma.json"], /comma.json is not valid JSON: .* at line 3, column 1\n/],
    [["UserCard", "--input-file", "gone.json"], "gone.json: no such file"],
    [["UserCard", "--input-file", "node_modules"], "node_modules is a folder"],
  ])("%j is explained", async (args, message) => {
    const { code, stderr } = await project.af("run", ...args);
    expect(code).toBe(1);
    expect(stderr).toMatch(message);
  });
});

describe("an agent", () => {
  const files = { "support.af": support, "model.ts": supportModel };
  const project = workbench(files);
  const chat = ["run", "support", "-i", "shop=Acme", "--model", "model.ts"];
  const late = [...chat, "-m", "A-1", "--stub", 'lookup_order={"status":"late"}', "--stub", "offer_refund=sent"];

  test("answers on standard output, with its calls and usage on standard error", async () => {
    expect(await project.af(...late, "--approve", "offer_refund")).toMatchObject({
      code: 0,
      stdout: "Done: sent\n",
      stderr: [
        '→ lookup_order {"order_id":"A-1"}',
        '← lookup_order {"status":"late"}',
        '→ offer_refund {"order_id":"A-1","cents":500}',
        "← offer_refund sent",
        "3 turns, 300 tokens in, 30 out\n",
      ].join("\n"),
    });
  });

  test("never runs a denied tool that asks for no approval, and saves that as a test", async () => {
    const own = workbench({ ...files, "tools.ts": 'export const lookupOrder = () => "it ran";' });
    const args = ["-m", "A-1", "--tools", "tools.ts", "--deny", "lookup_order", "--save", "Denied"];
    expect(await own.af(...chat, ...args)).toMatchObject({ code: 0, stdout: "Done: the user denied this call\n" });
    expect((await own.af("test")).output).toContain("1 passed, 0 failed");
  });

  test("stops at an approval that nobody can give", async () => {
    const { code, stdout } = await project.af(...late, "--json");
    expect(code).toBe(2);
    expect(JSON.parse(stdout)).toMatchObject({
      status: "paused",
      pending: [{ name: "offer_refund", args: { cents: 500 } }],
    });
  });

  test("streams a piped message from a provider that needs no key", async () => {
    const server = await startProvider("openaiChat");
    onTestFinished(server.close);
    server.reply("Hello there.");
    const args = ["run", "support", "-i", "shop=Acme", "--base-url", server.options.baseURL];
    const { stdout } = await project.afWith({ input: "Hi\r\n", env: { AF_MODEL: "openai-chat/org/small" } }, ...args);
    expect(stdout).toBe("Hello there.\n");
    expect(server.requests).toMatchObject([{ model: "org/small", stream: true, messages: [{}, { content: "Hi" }] }]);
  });

  test.each(["module", "commonjs"])("loads hand-written tools in a %s project with no generated code", async (type) => {
    const own = workbench(
      {
        ...files,
        "package.json": { type },
        "tsconfig.json": { compilerOptions: { paths: { "@/*": ["./lib/*"] } } },
        "lib/status.txt": "shipped",
        "lib/status.ts": `import { readFileSync } from "node:fs";
          export const status = readFileSync(new URL("status.txt", import.meta.url), "utf8");`,
        "tools.ts": `import * as z from "zod";
          import { status } from "@/status";
          import { lookupOrderTool, type LookupOrderArgs } from "./support_af.js";
          setInterval(() => {}, 1000);
          export function lookupOrder(args: LookupOrderArgs, ctx) {
            return [lookupOrderTool.name, z.string().parse(args.order_id), status, ctx.context.tenant].join(" ");
          }`,
      },
      { packages: ["zod"] },
    );
    const { stdout } = await own.af(...chat, "-m", "A-1", "--tools", "tools.ts", "--caller", "tenant=t1");
    expect(stdout).toBe("Done: lookup_order A-1 shipped t1\n");
  });

  test("shows a tool's exception, and a module's syntax error", async () => {
    project.write({ "tools.ts": 'export default { lookupOrder() { throw new Error("no route to shop"); } };' });
    const thrown = await project.af(...chat, "-m", "A-1", "--tools", "tools.ts");
    expect(thrown).toMatchObject({
      stdout: "Done: internal error\n",
      stderr: expect.stringContaining("threw: no route to shop"),
    });
    project.write({ "tools.ts": "export const = 1;" });
    const broken = await project.af(...chat, "-m", "A-1", "--tools", "tools.ts");
    expect(broken).toMatchObject({ code: 1, stderr: expect.stringContaining("tools.ts:1:13:") });
  });

  test("recordings pass the project's Prettier", async () => {
    const own = workbench({ ...files, ".prettierrc": { useTabs: true } }, { packages: ["prettier"] });
    const recording = () => own.read("__recordings__/support/greets.json");
    await own.af(...chat, "-m", "Hi", "--save", "Greets");
    expect(recording()).toContain('\n\t"format"');
    own.remove("__recordings__");
    await own.af("test", "--record", "--model", "model.ts");
    expect(recording()).toContain('\n\t"format"');
    expect((await own.af("test")).output).toContain("1 passed, 0 failed");
  });

  test("saves a conversation as a formatted test that passes offline", async () => {
    const own = workbench(files);
    const awkward = ['"quoted"', "two\n.tool lines ", "\\.dot"].flatMap((message) => ["-m", message]);
    const args = [...late, ...awkward, "--deny", "offer_refund", "--caller", "id=7", "--save", "Refund, denied"];
    expect(await own.af(...args)).toMatchObject({ code: 0 });
    expect(own.read("support.af").slice(support.length)).toMatchSnapshot();
    expect((await own.af("test")).output).toContain("1 passed, 0 failed");
    expect((await own.af("fmt")).output).toBe("");
    expect(await own.af(...args)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("already has a test"),
    });
  });
});
