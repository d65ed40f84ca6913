// An agent's chat, which goes on while another view is shown.
import { useLayoutEffect, useState } from "preact/hooks";
import type { Answers, Entry, TurnEntry, Update } from "../protocol.ts";
import type { Requests } from "../requests.ts";
import { ask, takeTurn } from "./api.ts";

export class ChatState {
  entries: Entry[] = [];
  started: Answers["start"] | undefined;
  /** What it was started with. */
  setup: Requests["start"] | undefined;
  draft = "";
  error: string | undefined;
  redraw = () => {};
  #running: AbortController | undefined;
  /** Where the server's entries lie among ours, which also tell of a lost connection. */
  readonly #places = new Map<number, number>();

  get isBusy(): boolean {
    return this.#running !== undefined;
  }

  get isPaused(): boolean {
    return this.entries.some((entry) => entry.kind === "call" && entry.status === "needs approval");
  }

  get hasAnswered(): boolean {
    return this.entries.some((entry) => entry.kind === "total");
  }

  async send(setup: Requests["start"]): Promise<void> {
    const message = this.draft.trim() === "" ? undefined : this.draft;
    await this.#run(async (signal) => {
      this.started ??= await ask("start", setup);
      this.setup ??= setup;
      if (this.draft === message) this.draft = "";
      await takeTurn({ chat: this.started.chat, message }, signal, (update) => this.#apply(update));
    });
    // A message that failed can be sent again.
    if (this.entries.at(-1)?.kind === "failure") this.type(this.draft || (message ?? ""));
  }

  decide(decision: Requests["turn"]["decision"]): Promise<void> {
    return this.#run((signal) =>
      takeTurn({ chat: this.started!.chat, decision }, signal, (update) => this.#apply(update)),
    );
  }

  async answer(result: string): Promise<void> {
    await ask("answer", { chat: this.started!.chat, result }).catch((error: Error) => (this.error = error.message));
    this.redraw();
  }

  type(draft: string): void {
    this.draft = draft;
    this.redraw();
  }

  stop(): void {
    this.#running?.abort();
  }

  async #run(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    if (this.isBusy) return;
    const { signal } = (this.#running = new AbortController());
    this.error = undefined;
    this.redraw();
    try {
      await work(signal);
    } catch (error) {
      const text = signal.aborted ? "You stopped it." : (error as Error).message;
      if (this.started) this.#fail(text);
      else this.error = text;
    }
    this.#running = undefined;
    this.redraw();
  }

  #fail(text: string): void {
    for (const entry of this.entries) if (entry.kind === "call" && entry.result === undefined) entry.status = "stopped";
    this.entries.push({ kind: "failure", text });
  }

  #apply(update: Update): void {
    const place = this.#places.get(update.index) ?? this.entries.length;
    this.#places.set(update.index, place);
    if ("entry" in update) this.entries[place] = update.entry;
    else (this.entries[place] as TurnEntry)[update.append] += update.text;
    this.redraw();
  }
}

const chats = new Map<string, ChatState>();

/** An agent's chat, and the function that replaces it with a new one. */
export function useChat(id: string): [ChatState, () => void] {
  const [, redraw] = useState({});
  const chat = chats.get(id) ?? new ChatState();
  chats.set(id, chat);
  useLayoutEffect(() => {
    chat.redraw = () => redraw({});
    return () => void (chat.redraw = () => {});
  }, [chat]);
  function restart(): void {
    chat.stop();
    chats.delete(id);
    redraw({});
  }
  return [chat, restart];
}
