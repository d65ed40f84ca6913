/** Whether there is a caller, with a value for each `.auth` name. A query must never run with null in their place. */
export function hasFields<Caller>(caller: Caller, names: readonly string[]): caller is NonNullable<Caller> {
  return Boolean(caller) && names.every((name) => (caller as Record<string, unknown>)[name] != null);
}
