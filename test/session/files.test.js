import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Agent, textOf } from "agentflow";
import { fileSessions, Session } from "agentflow/session";
import { scriptedModel } from "agentflow/testing";
import { expect, test, vi } from "vitest";
import { resultsIn } from "../compact/conversations.js";
import { createProject, run, temporaryFolder } from "../support/project.js";

const open = (folder, id = "a", script = () => "ok") =>
  new Session({ agent: new Agent({ model: scriptedModel(script) }), id, store: fileSessions(folder) });

/** Makes the session's lock look as it does once its holder has been silent for a minute. */
function ageLock(folder) {
  const lock = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".lock")),
  );
  const past = new Date(Date.now() - 60_000);
  utimesSync(join(lock, readdirSync(lock)[0]), past, past);
}

test("gives any id a private file of its own inside the folder", async () => {
  const root = temporaryFolder();
  const folder = join(root, "made/on/demand");
  const ids = ["../x", "/x", "x".repeat(300), "Ada", "ada", "CON", ".", "a\0b", "é", "e\u0301", "\ud800", "\ud801"];
  for (const id of ids) await open(folder, id).send(`I am ${id}`);
  for (const id of ids) expect((await open(folder, id).history()).map(textOf)).toEqual([`I am ${id}`, "ok"]);
  const files = readdirSync(folder);
  expect(files).toHaveLength(ids.length);
  expect(readdirSync(join(root, "made/on"))).toEqual(["demand"]);
  expect(JSON.parse(readFileSync(join(folder, files[0]), "utf8")).format).toBe(1);
  if (process.platform !== "win32") expect(statSync(join(folder, files[0])).mode & 0o777).toBe(0o600);
});

test("reads a file that an editor saved, and names a damaged one without overwriting it", async () => {
  const folder = temporaryFolder();
  await open(folder).send("1");
  const path = join(folder, readdirSync(folder)[0]);
  const pretty = JSON.stringify(JSON.parse(readFileSync(path, "utf8")), null, "\t");
  writeFileSync(path, `\ufeff${pretty.replaceAll("\n", "\r\n")}`);
  expect(await open(folder).history()).toHaveLength(2);

  writeFileSync(path, pretty.slice(0, 30));
  await expect(open(folder).send("2")).rejects.toThrow(`${path}, the file of session "a", is not valid JSON`);
  expect(readFileSync(path, "utf8")).toBe(pretty.slice(0, 30));
  await open(folder).reset();
  expect(readdirSync(folder)).toEqual([]);
});

test("a stalled send cannot overwrite the one that took over from it", async () => {
  const folder = temporaryFolder();
  const stalled = open(folder, "a", async () => {
    await expect(open(folder).send({ message: "x", signal: AbortSignal.timeout(40) })).rejects.toThrow("aborted");
    ageLock(folder);
    await open(folder).send("newer");
    return "late";
  });
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  await expect(stalled.send("older")).rejects.toThrow("lost the lock");
  logged.mockRestore();
  expect((await open(folder).history()).map(textOf)).toEqual(["newer", "ok"]);
});

const program = `
import { appendFileSync } from "node:fs";
import { Agent, textOf, tool } from "agentflow";
import { fileSessions, Session } from "agentflow/session";
import { scriptedModel } from "agentflow/testing";

const logged = (name) => () => (appendFileSync("ran", name + " "), name + " ran");
const tools = [
  tool({ name: "charge", description: "", run: logged("charge") }),
  tool({ name: "refund", description: "", run: logged("refund"), needsApproval: true }),
  tool({ name: "crash", description: "", run: () => process.kill(process.pid, "SIGKILL") }),
];
const model = scriptedModel(({ messages }) => {
  const [verb, ...names] = textOf(messages.at(-1)).split(" ");
  return verb === "call" ? { calls: names.map((name) => ({ name })) } : "ok";
});
const session = new Session({ agent: new Agent({ model, tools, concurrency: 1 }), id: "a", store: fileSessions("data") });
for (const send of JSON.parse(process.argv[2])) await session.send(send);
`;

function processes() {
  const project = createProject({ "send.js": program });
  const send = (...sends) => run(process.execPath, ["send.js", JSON.stringify(sends)], { cwd: project.root });
  return { project, send, session: open(project.path("data")) };
}

test("loses no send among several processes", async () => {
  const { send, session } = processes();
  const batches = ["a", "b", "c"].map((name) => Array.from({ length: 15 }, (_, index) => name + index));
  const ends = await Promise.all(batches.map((batch) => send(...batch)));
  expect(ends.map(({ output }) => output)).toEqual(["", "", ""]);
  const asked = (await session.history()).filter(({ role }) => role === "user").map(textOf);
  expect(asked.sort()).toEqual(batches.flat().sort());
});

test("a call that paused in one process runs once when two others approve it", async () => {
  const { project, send, session } = processes();
  await send("call refund");
  const decisions = { [(await session.pending())[0].callId]: { approved: true } };
  const ends = await Promise.all([send({ decisions }), send({ decisions })]);
  expect(ends.map(({ code }) => code).sort()).toEqual([0, 1]);
  expect(project.read("ran")).toBe("refund ");
});

test("keeps the results from before a kill -9", async () => {
  const { project, send, session } = processes();
  expect((await send("call charge crash")).code).not.toBe(0);
  ageLock(project.path("data"));
  const { messages } = await session.send("Are you there?");
  expect(resultsIn(messages)).toEqual(["charge ran", expect.stringContaining("may have taken effect")]);
});
