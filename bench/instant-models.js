// What the loop and stream benchmarks share: one response in our form and in the AI SDK's.

export const usage = { inputTokens: 10, outputTokens: 5 };

export const peerUsage = {
  inputTokens: { total: 10, noCache: 10, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 5, text: 5, reasoning: 0 },
};

/** An AI SDK model with nothing but the given methods. Its own mock records every call, which would slow it. */
export function peerModel(methods) {
  return { specificationVersion: "v4", provider: "bench", modelId: "instant", supportedUrls: {}, ...methods };
}

export function peerFinish(reason) {
  return { finishReason: { unified: reason, raw: reason }, usage: peerUsage };
}
