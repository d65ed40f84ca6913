import type { Exchange } from "./exchange.ts";

/** Takes each server-sent event of a response. `name` is empty for an event that has none. */
type EventSink = (data: string, name: string) => void;

/** Whether an SDK's `create` is still its own. A tracing library that has wrapped it must see the SDK read the stream. */
export function isUnwrapped({ create }: { create: unknown }): boolean {
  return Function.prototype.toString.call(create).startsWith("create(");
}

/**
 * Reads a response's server-sent events. The SDKs pass each event through several async generators, which costs more
 * than all else that an adapter does, and they hide the comments and pings which show that a server is alive.
 */
export async function readEvents({ body }: Response, exchange: Exchange, sink: EventSink): Promise<void> {
  if (!body) throw exchange.endedEarly();
  const reader = body.getReader();
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const parser = new EventParser(exchange, sink);
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    exchange.alive();
    // Decoding as a stream is slower, and needed only for a chunk that may end inside a character.
    parser.write(decoder.decode(chunk.value, { stream: (chunk.value.at(-1) ?? 0x80) >= 0x80 }));
  }
  // Some gateways leave out the blank line after their last event.
  parser.write("\n\n");
}

class EventParser {
  private readonly exchange: Exchange;
  private readonly sink: EventSink;
  private unfinished = "";
  private isAfterReturn = false;
  private name = "";
  private data: string | undefined;

  constructor(exchange: Exchange, sink: EventSink) {
    this.exchange = exchange;
    this.sink = sink;
  }

  write(piece: string): void {
    // A CRLF can be split between two pieces.
    const text = this.isAfterReturn && piece.startsWith("\n") ? piece.slice(1) : piece;
    if (piece) this.isAfterReturn = piece.endsWith("\r");
    const lines = text.includes("\r") ? text.split(/\r\n?|\n/) : text.split("\n");
    lines[0] = this.unfinished + lines[0];
    this.unfinished = lines.pop()!;
    // Trimming drops a byte order mark.
    for (const line of lines) this.readLine(line.trimStart());
  }

  private readLine(line: string): void {
    const { data, name } = this;
    if (line === "") {
      this.data = undefined;
      this.name = "";
      if (!data) return;
      this.exchange.alive();
      this.sink(data, name);
    } else if (line.startsWith("data:")) {
      const value = line.slice("data:".length).trimStart();
      this.data = data === undefined ? value : `${data}\n${value}`;
    } else if (line.startsWith("event:")) {
      this.name = line.slice("event:".length).trimStart();
    }
  }
}
