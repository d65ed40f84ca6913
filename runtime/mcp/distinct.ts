import type { AnyTool } from "../tool/index.ts";

export function requireDistinct(tools: readonly Pick<AnyTool, "name">[]): void {
  const names = new Set<string>();
  for (const { name } of tools) {
    if (names.has(name)) throw new TypeError(`two tools are named "${name}"`);
    names.add(name);
  }
}
