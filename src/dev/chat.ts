// One conversation, driven from the page.
import { HttpError } from "agentflow/http";
import { jsonOrText } from "agentflow/tool";
import type { Agent } from "../analysis/model.ts";
import { showPath } from "../cli/terminal.ts";
import type { AgentSetup } from "../workbench/build-agent.ts";
import { Conversation, type Exchange } from "../workbench/conversation.ts";
import { printTest, saveTest } from "../workbench/save-test.ts";
import type { Workspace } from "../workbench/workspace.ts";
import { safeMessageOf } from "./secrets.ts";
import { findItem, fingerprintOf, idOf } from "./items.ts";
import type { Answers, Update } from "./protocol.ts";
import type { Requests } from "./requests.ts";
import { Timeline } from "./timeline.ts";

export class Chat {
  readonly fingerprint: string;
  readonly #conversation: Conversation;
  readonly #timeline = new Timeline();
  /** The last turn that was asked for. One that was stopped may still be winding down. */
  #latest = Promise.resolve();
  #giveResult: ((text: string) => void) | undefined;

  constructor(agent: Agent, workspace: Workspace, setup: AgentSetup) {
    this.fingerprint = fingerprintOf(agent, workspace);
    this.#conversation = new Conversation(agent, workspace, {
      ...setup,
      onEvent: (event, name) => this.#timeline.note(event, name),
      onToolError: (error, _, callId) => this.#timeline.changeCall(callId, { cause: safeMessageOf(error) }),
      askForResult: (_, __, callId) => this.#askForResult(callId),
    });
  }

  /** Sends a message or a decision. A failure becomes an entry of the timeline. */
  take(turn: Requests["turn"], signal: AbortSignal, send: (update: Update) => void): Promise<void> {
    return (this.#latest = this.#latest.then(async () => {
      this.#timeline.resume(send);
      try {
        this.#timeline.end((await this.#run(turn, signal)).result);
      } catch (error) {
        this.#timeline.fail(safeMessageOf(error));
      } finally {
        this.#giveResult = undefined;
      }
    }));
  }

  answer(text: string): null {
    if (!this.#giveResult) throw new HttpError(409, "no call is waiting for a result");
    this.#giveResult(text);
    return null;
  }

  async save(name: string, now: Workspace): Promise<Answers["save"]> {
    if (fingerprintOf(findItem(now, idOf(this.#conversation.agent), "agent"), now) !== this.fingerprint)
      throw new HttpError(409, "the agent has changed since this chat began, so its test would fail; start a new chat");
    const { file, recording } = await saveTest(name, this.#conversation);
    return { file: showPath(file), recording: showPath(recording), text: printTest(name, this.#conversation) };
  }

  #run({ message, decision }: Requests["turn"], signal: AbortSignal): Promise<Exchange> {
    if (!decision) {
      if (message !== undefined) this.#timeline.put({ kind: "message", text: message });
      return this.#conversation.send(message, signal);
    }
    const { callId, approved, reason } = decision;
    this.#timeline.changeCall(callId, { status: "running" });
    return this.#conversation.decide({ [callId]: { approved, ...(reason && { reason }) } }, signal);
  }

  async #askForResult(callId: string): Promise<unknown> {
    this.#timeline.changeCall(callId, { status: "needs a result" });
    const text = await new Promise<string>((resolve) => (this.#giveResult = resolve));
    this.#giveResult = undefined;
    return jsonOrText(text);
  }
}
