import type { Exchange } from "../model/index.ts";

type Opener = () => Record<string, () => Promise<{ value?: Uint8Array }>>;

/** Enough to hold the marker and the line breaks around it. */
const keptBytes = 32;

/**
 * The SDK hides two things: comment lines, which show that a server is alive, and `[DONE]`, which is the only sign of
 * a whole response from a gateway that gives no finish reason. This watches the bytes as the SDK reads them, and gives
 * a function that tells whether they ended with the marker. Piping them through a second stream would cost far more.
 */
export function watchBody({ body }: Response, exchange: Exchange): () => boolean {
  let tail: Uint8Array = new Uint8Array();

  function see<Read extends { value?: Uint8Array | undefined }>(read: Read): Read {
    const { value } = read;
    if (!value) return read;
    exchange.alive();
    tail = value.length >= keptBytes ? value : Uint8Array.of(...tail.subarray(-keptBytes), ...value);
    return read;
  }

  /** Version 6 of the SDK iterates over the body, and version 7 takes its reader. */
  function spy(open: "getReader" | typeof Symbol.asyncIterator, step: "read" | "next"): void {
    const original = (body as Partial<Record<typeof open, Opener>> | null)?.[open];
    if (!original) return;
    const value = () => {
      const source = original.call(body);
      const read = source[step]!.bind(source);
      return Object.defineProperty(source, step, { value: () => read().then(see) });
    };
    Object.defineProperty(body, open, { value });
  }

  spy("getReader", "read");
  spy(Symbol.asyncIterator, "next");
  return () => /\ndata: ?\[DONE]\s*$/.test(String.fromCharCode(...tail.subarray(-keptBytes)));
}
