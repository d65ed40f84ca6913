import { Agent, textOf, tool } from "agentflow";
import { scriptedModel } from "agentflow/testing";
import { runThread } from "agentflow/thread";
import { startWorker } from "agentflow/worker";
import { expect, onTestFinished, vi } from "vitest";

export const never = () => new Promise(() => {});

export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

export const anyTool = (name, run, options) =>
  tool({ name, description: name, schema: { type: "object" }, run, ...options });

export const calling = (...names) => ({ calls: names.map((name) => ({ name })) });

export const agentOf = (script, options) => new Agent({ model: scriptedModel(script), ...options });

export const echo = (options) => agentOf(({ messages }) => `re: ${textOf(messages.at(-1))}`, options);

/** A conversation in short: `user Hi`, `assistant look()`, `tool found`. */
export function lines(messages) {
  const describe = (part) => (part.type === "tool_call" ? `${part.name}()` : (part.text ?? part.content));
  return messages.map(({ role, content }) => `${role} ${Array.isArray(content) ? content.map(describe) : content}`);
}

/** Whether a write is one of the run's steps. The others, renewals and flushes of events, come when a timer says. */
export const isStep = (change) => Object.keys(change).some((key) => key !== "events" && key !== "leaseMs");

/** A new thread with `messages` queued, each its own key. */
export async function openThread(store, messages = [], options = {}) {
  const { id, owner } = await store.createThread({ owner: crypto.randomUUID(), agent: "support", ...options });
  const ref = { owner, thread: id };
  const thread = {
    ref,
    send: (content) => store.send({ ...ref, key: content, content }),
    run: (agent, more) => runThread({ store, ...ref, agent, ...more }),
    lines: async () => lines(await store.transcript(ref)),
    statuses: async () => (await store.inbox(ref)).items.map(({ status }) => status),
    history: async () => lines((await store.history(ref)).items),
    runs: async () => (await store.runs(ref)).items.toReversed(),
    decide: (callId, decision) => store.decide({ ...ref, callId, approved: true, ...decision }),
    /** Runs as a process that dies at the first write that `isFatal` picks. Its lease has already run out. */
    async crash(agent, isFatal, more) {
      const died = new Error("died");
      let isDead = false;
      const storage = {
        ...store.storage,
        claim: (at) => store.storage.claim(at, 0),
        async save(at, claim, change) {
          if ((isDead ||= isFatal(change))) throw died;
          return store.storage.save(at, claim, { ...change, leaseMs: 0 });
        },
      };
      const dying = new store.constructor(storage);
      return thread.run(agent, { ...more, store: dying }).then(
        () => false,
        (error) => error === died || Promise.reject(error),
      );
    },
  };
  for (const content of messages) await thread.send(content);
  return thread;
}

/** A worker that stops with the test. It never polls unless it is told to. */
export function workOn(store, resolve, options) {
  const worker = startWorker({ store, resolve, pollMs: 3_600_000, ...options });
  onTestFinished(() => worker.stop({ graceMs: 1 }));
  return worker;
}

export function settled(thread, statuses) {
  return vi.waitFor(async () => expect(await thread.statuses()).toEqual(statuses), { timeout: 20_000, interval: 5 });
}
