/** Token counts, with one meaning on every provider. */
export interface Usage {
  /** The whole prompt, cache reads and writes included. */
  inputTokens: number;
  /** Everything generated, thinking included. */
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

export function noUsage(): Usage {
  return { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
}

export function addUsage(a: Usage, b: Partial<Usage> | undefined): Usage {
  return {
    inputTokens: a.inputTokens + (b?.inputTokens ?? 0),
    outputTokens: a.outputTokens + (b?.outputTokens ?? 0),
    cacheReadTokens: a.cacheReadTokens + (b?.cacheReadTokens ?? 0),
    cacheWriteTokens: a.cacheWriteTokens + (b?.cacheWriteTokens ?? 0),
  };
}
