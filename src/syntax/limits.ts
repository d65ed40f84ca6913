/** What the compiler refuses to go past. Each is far above what real files need. */
export const limits = {
  fileBytes: 8 * 1024 * 1024,
  /** Blocks inside blocks, names inside names, lists inside lists and prompts inside prompts. */
  nesting: 64,
};
