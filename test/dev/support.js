import { spawn } from "node:child_process";
import { afterAll } from "vitest";
import { afBinary } from "../support/project.js";

const children = [];
afterAll(() => children.forEach((child) => child.kill()));

/** Runs `af dev` in a project until the file's tests end. Nothing of the environment but `env` reaches it. */
export async function startDev(project, args = [], env = {}) {
  const child = spawn(process.execPath, [afBinary, "dev", "--port", "0", ...args], { cwd: project.root, env });
  children.push(child);
  let output = "";
  const url = await new Promise((resolve, reject) => {
    child.stderr.on("data", (chunk) => (output += chunk));
    child.stdout.on("data", (chunk) => resolve(/http:\S+/.exec(chunk)[0]));
    child.on("exit", () => reject(new Error(output)));
  });
  const post = (name, body) =>
    fetch(`${url}/api/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    });
  return {
    url,
    post,
    stop: () => child.kill(),
    ask: async (name, body) => (await post(name, body)).json(),
    async outline() {
      let text = "";
      for await (const chunk of (await fetch(`${url}/api/outline`)).body.pipeThrough(new TextDecoderStream())) {
        if ((text += chunk).endsWith("\n\n")) break;
      }
      return JSON.parse(/^data: (.*)/m.exec(text)[1]);
    },
    /** The entries that a turn adds or changes, as they end up. */
    async turn(body) {
      const lines = (await (await post("turn", body)).text()).trim().split("\n");
      const updates = lines.map((line) => JSON.parse(line)).filter(({ entry }) => entry);
      return [...new Map(updates.map(({ index, entry }) => [index, entry])).values()];
    },
  };
}

export const nobody = { caller: {}, role: "" };
