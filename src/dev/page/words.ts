import type { Usage } from "agentflow/agent";

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  return ms < 1 ? "<1 ms" : ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function usageText({ inputTokens = 0, outputTokens = 0, cacheReadTokens = 0 }: Partial<Usage>): string {
  if (inputTokens + outputTokens === 0) return "";
  const cached = cacheReadTokens > 0 ? ` (${cacheReadTokens.toLocaleString("en")} cached)` : "";
  return `${inputTokens.toLocaleString("en")} in${cached}, ${outputTokens.toLocaleString("en")} out`;
}

export function joined(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function linkTo(id: string): string {
  return `#${encodeURIComponent(id).replaceAll("%2F", "/")}`;
}
