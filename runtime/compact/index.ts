export { compactor, type CompactorOptions, type Stage } from "./compactor.ts";
export { digest, type DigestOptions, type SummarizeChunk } from "./digest.ts";
export { fold, type FoldOptions, type Summarize } from "./fold.ts";
export { microcompact } from "./microcompact.ts";
export { oversizedResults } from "./oversized.ts";
export { estimateTokens } from "./size.ts";
export { summarize, summarizeChunk } from "./summarize.ts";
export type { CompactContext, Compactor } from "./types.ts";
export { windowCompactor } from "./window.ts";
