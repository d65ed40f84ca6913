import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";

/** The MCP client's options for the protocol's two generations. */
export const eras = { 2025: {}, 2026: { versionNegotiation: { mode: { pin: "2026-07-28" } } } };

/** An MCP tool's result as text. */
export async function outcomeOf(calling) {
  const { content, isError } = await calling;
  return `${isError ? "error: " : ""}${content.map(({ text }) => text).join("")}`;
}

/** Runs a program until the test ends, and gives the first match of `ready` in what it prints. */
export function startServer(program, args, ready, options) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  const closed = once(child, "exit");
  onTestFinished(() => child.kill() && closed);
  let output = "";
  return new Promise((resolve, reject) => {
    function hear(chunk) {
      const match = ready.exec((output += chunk));
      if (match) resolve(match);
    }
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    closed.then(() => reject(new Error(`${program} ended:\n${output}`)), reject);
  });
}

export async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}
