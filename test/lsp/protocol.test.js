import { once } from "node:events";
import { connect } from "node:net";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { connectEditor, spawnServer, startEditor } from "./client.js";
import { codesOf, openProject, siblings } from "./support.js";

const { project, editor } = await openProject(siblings);

test.each([
  [0, "after a shutdown", (own) => own.quit()],
  [1, "when the editor vanishes", (own) => own.server.stdin.end()],
])("it exits with %i %s", async (code, _, leave) => {
  const own = await startEditor(project.root);
  await own.type("main.af", "Hi").diagnostics("main.af");
  const [[exitCode]] = await Promise.all([once(own.server, "exit"), leave(own)]);
  expect(exitCode).toBe(code);
});

test("over TCP it serves one editor after another, and --debug logs their messages", async () => {
  const server = spawnServer(project.root, "--mode", "tcp", "--port", "0", "--debug");
  onTestFinished(() => void server.kill());
  let log = "";
  await once(
    server.stderr.on("data", (chunk) => (log += chunk)),
    "data",
  );
  const port = /127\.0\.0\.1:(\d+)/.exec(log)[1];
  for (const leave of [(own) => own.quit(), (_, socket) => socket.resetAndDestroy(), (own) => own.quit()]) {
    const socket = connect(Number(port), "127.0.0.1");
    const own = await connectEditor(project.root, socket, socket);
    expect(codesOf(await own.type("main.af", "<?a>").diagnostics("main.af"))).toEqual(["AF003"]);
    await leave(own, socket);
  }
  expect(log).toContain("textDocument/didOpen");
  expect(await project.af("lsp", "--mode", "tcp", "--port", port)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("EADDRINUSE"),
  });
});

test("every request is answered, wherever the cursor is in a half-written file", async () => {
  // prettier-ignore
  const inline = [
    "<!a>", "<!a.b int>", "<?a>", "<?a gte b>", "<else>", "</a>", "<*l []LineItem as a>", "<*l []type(gift) as b>",
    "<*l as>", "</l>", "<!", "<?", "<*", "</", ".", ">", " ", "🌟", " type(gift)", " oneof(gift,", " enum(a,", " @a", "'",
  ];
  // prettier-ignore
  const lines = [
    "", ".title A", ".title", ".tool t", ".type gift", ".output o", ".agent a", ".route GET /{id} Q", ".route",
    ".param a[].b", ".field a", ".tools t,", ".include Rules", ".include A", ".user A", ".sql :one", ".sqlc Q", ".auth a",
    ".map f", ".#", ".test T\n.run a", ".test T", ".input a.b", ".stub t", ".expect calls t a eq 1", ".expect output.a",
  ];
  const pieces = [...inline, ...lines.map((line) => `\n${line}`)];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(""));
  const methods = [
    "completion",
    "hover",
    "definition",
    "references",
    "documentSymbol",
    "semanticTokens/full",
    "formatting",
  ];
  const property = fc.asyncProperty(text, text, async (before, after) => {
    editor.type("main.af", `${before}¦${after}`);
    await Promise.all(methods.map((method) => editor.ask(method, { context: {} })));
    const refusal = await editor.ask("rename", { newName: "z" }).then(
      () => undefined,
      ({ code }) => code,
    );
    expect([undefined, -32803]).toContain(refusal);
    expect(codesOf(await editor.diagnostics("main.af"))).not.toContain(undefined);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
