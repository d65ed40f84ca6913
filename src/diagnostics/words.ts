// Small helpers for wording diagnostics.

/** The user's own text in a message, cut short when it is long. */
export function quote(text: string): string {
  return `\`${text.length > 80 ? `${text.slice(0, 80)}…` : text}\``;
}

/** "`a`, `b` or `c`", naming only the first few of a long list. */
export function oneOf(names: readonly string[]): string {
  const shown = names.slice(0, 12).map(quote);
  if (names.length > shown.length) return `${shown.join(", ")} and ${names.length - shown.length} more`;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} or ${shown.at(-1)}` : shown.join("");
}
