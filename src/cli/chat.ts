// A conversation in the terminal. The agent's answers go to standard output, and all else to standard error.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { addUsage, AgentError, noUsage, textOf, type AgentEvent, type PendingCall } from "agentflow/agent";
import { redact } from "agentflow/testing";
import { FatalError, jsonOrText, type Decision } from "agentflow/tool";
import type { Agent } from "../analysis/model.ts";
import type { AgentSetup } from "../workbench/build-agent.ts";
import { Conversation, outputOf, type Exchange } from "../workbench/conversation.ts";
import { messageOf } from "../workbench/run-test.ts";
import { printable } from "../workbench/test-report.ts";
import type { Workspace } from "../workbench/workspace.ts";
import type { RunOptions } from "./run.ts";
import { count, paint } from "./terminal.ts";

const pausedExitCode = 2;
const longestNote = 300;

export class Chat {
  readonly conversation: Conversation;
  readonly #options: RunOptions;
  readonly #canAsk: boolean;
  readonly #history: string[] = [];
  #isMidLine = false;

  constructor(agent: Agent, workspace: Workspace, setup: AgentSetup, options: RunOptions) {
    this.#options = options;
    this.#canAsk = process.stdin.isTTY && !options.json && options.inputFile !== "-";
    this.conversation = new Conversation(agent, workspace, {
      ...setup,
      askForResult: this.#canAsk ? (tool) => this.#askForResult(tool) : undefined,
      onEvent: options.json ? undefined : (event, from) => this.#show(event, from),
      onToolError: (error, tool) => this.#note(`${tool} threw: ${redact(messageOf(error))}`, "red"),
    });
  }

  /** Sends these messages, or else those that the user types. */
  async talk(messages: (string | undefined)[] | undefined): Promise<void> {
    if (!messages) return this.#converse();
    for (const message of messages) {
      const { result } = await this.#exchange(message);
      if (result.status === "done") continue;
      const { name } = result.pending[0]!;
      this.#note(`${name} waits for approval: pass --approve ${name} or --deny ${name}`, "yellow");
      process.exitCode = pausedExitCode;
      break;
    }
    if (this.#options.json) console.log(JSON.stringify(summaryOf(this.conversation.exchanges), null, 2));
  }

  async #converse(): Promise<void> {
    const { agent, exchanges } = this.conversation;
    this.#note(`Chatting with ${agent.name}. Ctrl+C stops an answer, and Ctrl+D ends the chat.`);
    if (agent.user) await this.#exchange(undefined);
    while (exchanges.at(-1)?.result.status !== "paused") {
      const message = await this.#ask("> ");
      if (message === undefined) return;
      if (message.trim() !== "") await this.#tryExchange(message);
    }
  }

  /** A failure costs only its own message, and not the conversation. */
  async #tryExchange(message: string): Promise<void> {
    const controller = new AbortController();
    const stop = () => controller.abort();
    process.once("SIGINT", stop);
    try {
      await this.#exchange(message, controller.signal);
    } catch (error) {
      if (!(error instanceof AgentError)) throw error;
      this.#note(error.code === "aborted" ? "stopped" : redact(error.message), "red");
    } finally {
      process.off("SIGINT", stop);
    }
  }

  async #exchange(message: string | undefined, signal?: AbortSignal): Promise<Exchange> {
    let exchange = await this.conversation.send(message, signal);
    while (exchange.result.status === "paused") {
      const [call] = exchange.result.pending;
      const decision = await this.#decide(call!);
      if (!decision) break;
      exchange = await this.conversation.decide({ [call!.callId]: decision }, signal);
    }
    if (this.#options.json) return exchange;
    const { turns, usage } = exchange.result;
    const output = outputOf(exchange);
    if (output !== undefined) this.#write(`${JSON.stringify(output, null, 2)}\n`);
    const cached = usage.cacheReadTokens > 0 ? ` (${usage.cacheReadTokens} cached)` : "";
    this.#note(`${count(turns, "turn")}, ${usage.inputTokens} tokens in${cached}, ${usage.outputTokens} out`);
    return exchange;
  }

  async #decide({ name, args }: PendingCall): Promise<Decision | undefined> {
    if (this.#options.deny?.includes(name)) return { approved: false };
    if (this.#options.approve?.includes(name)) return { approved: true };
    if (!this.#canAsk) return undefined;
    this.#note(`${name} ${JSON.stringify(args)}`, "yellow");
    const answer = (await this.#ask("Approve? (y, n, or a reason to deny) "))?.trim();
    if (answer === undefined) return undefined;
    if (/^y(?:es)?$/i.test(answer)) return { approved: true };
    return { approved: false, reason: /^(?:no?)?$/i.test(answer) ? undefined : answer };
  }

  async #askForResult(tool: string): Promise<unknown> {
    const answer = await this.#ask(`Nothing implements ${tool}. Its result: `);
    if (answer === undefined) throw new FatalError(`${tool} was given no result`);
    return jsonOrText(answer);
  }

  /** One line, or nothing after Ctrl+D or Ctrl+C. Pasted lines arrive together, and stay together. */
  async #ask(prompt: string): Promise<string | undefined> {
    this.#endLine();
    const reader = createInterface({ input: process.stdin, output: process.stderr, prompt, history: this.#history });
    const lines: string[] = [];
    reader.on("line", (line) => lines.push(line));
    reader.once("line", () => setImmediate(() => reader.close()));
    reader.prompt();
    await once(reader, "close");
    if (lines.length === 0 || reader.line) console.error();
    return lines.length > 0 ? [...lines, reader.line].join("\n").trimEnd() : undefined;
  }

  #show(event: AgentEvent, from: string): void {
    const { agent } = this.conversation;
    const owner = from === agent.name ? "" : `  ${from}: `;
    if (event.type === "text" && !agent.output) this.#write(event.text);
    else if (event.type === "tool_call_end") this.#note(brief(`${owner}→ ${event.name} ${event.arguments}`));
    else if (event.type === "tool_result")
      this.#note(brief(`${owner}← ${event.name} ${textOf(event)}`), event.isError ? "red" : "dim");
    else if (event.type === "answer_rejected") this.#note(`${owner}answer rejected: ${event.reason}`, "yellow");
  }

  #write(text: string): void {
    process.stdout.write(process.stdout.isTTY ? printable(text) : text);
    if (text !== "") this.#isMidLine = !text.endsWith("\n");
  }

  #endLine(): void {
    if (this.#isMidLine) this.#write("\n");
  }

  #note(text: string, style: "dim" | "red" | "yellow" = "dim"): void {
    this.#endLine();
    console.error(paint(process.stderr, style, printable(text)));
  }
}

function brief(text: string): string {
  const line = text.replace(/\s*\n\s*/g, " ");
  return line.length > longestNote ? `${line.slice(0, longestNote)}…` : line;
}

/** The last answer, with the calls and totals of the whole conversation. */
function summaryOf(exchanges: Exchange[]) {
  const { status, text, pending, messages } = exchanges.at(-1)!.result;
  return {
    status,
    text,
    output: outputOf(exchanges.at(-1)!),
    pending,
    calls: exchanges
      .flatMap(({ calls }) => [...calls.values()])
      .map(({ agent, name, args, result }) => ({ agent, name, args, result: result?.text, isError: result?.isError })),
    turns: exchanges.reduce((sum, { result }) => sum + result.turns, 0),
    usage: exchanges.reduce((sum, { result }) => addUsage(sum, result.usage), noUsage()),
    messages,
  };
}
