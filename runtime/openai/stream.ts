import type { APIPromise, OpenAI } from "openai";
import { readEvents, type Exchange } from "../model/index.ts";
import { watchBody } from "./done-marker.ts";

/**
 * Passes on each event of a stream, and tells whether it ended with `[DONE]`.
 * The SDK decodes the events, unless a `plainClient` is given: one that nothing is watching or adapting.
 */
export async function readStream<Event>(
  pending: APIPromise<AsyncIterable<Event>>,
  plainClient: object | undefined,
  exchange: Exchange,
  incoming: { add(event: Event): void },
): Promise<boolean> {
  if (!plainClient) {
    // A tracing library's wrapper may hand back a plain promise.
    const sawDone = "asResponse" in pending ? watchBody(await pending.asResponse(), exchange) : undefined;
    for await (const event of await pending) {
      exchange.alive();
      incoming.add(event);
    }
    return sawDone?.() ?? false;
  }

  const { APIError } = plainClient.constructor as typeof OpenAI;
  const response = await pending.asResponse();
  let isDone = false;
  await readEvents(response, exchange, (data, name) => {
    isDone ||= data.startsWith("[DONE]");
    if (isDone) return;
    const event = JSON.parse(data);
    const error = event?.error || (name === "error" && event);
    if (error) throw new APIError(undefined, error, undefined, response.headers);
    incoming.add(event);
  });
  return isDone;
}
