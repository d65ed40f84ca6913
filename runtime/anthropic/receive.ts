import type { Anthropic, APIPromise } from "@anthropic-ai/sdk";
import { readEvents, type Exchange } from "../model/index.ts";
import { streamError } from "./errors.ts";
import { Incoming } from "./stream.ts";

/** The SDK decodes the events, unless a `plainClient` is given: one that nothing is watching or adapting. */
export async function receive(
  pending: APIPromise<AsyncIterable<Anthropic.RawMessageStreamEvent>>,
  plainClient: object | undefined,
  exchange: Exchange,
): Promise<Incoming> {
  const incoming = new Incoming(exchange);
  if (!plainClient) {
    const events = await pending;
    // Only the SDK sees the pings that keep a stream alive while the model thinks in silence.
    exchange.stopWatching();
    for await (const event of events) {
      exchange.alive();
      incoming.add(event);
    }
    return incoming;
  }
  const response = await pending.asResponse();
  await readEvents(response, exchange, (data, name) => {
    if (name === "error") throw streamError(plainClient, data, response);
    if (name && name !== "ping") incoming.add(JSON.parse(data));
  });
  return incoming;
}
