import { Hash } from "./hash.ts";

/** Nine letters and digits: the one form of call id that every provider accepts. */
export const portableCallId = /^[a-zA-Z0-9]{9}$/;

/** An id for a call that came without one. */
export function newCallId(): string {
  return new Hash().add(String(Math.random())).toString().slice(-9);
}

/**
 * An id that is legal and not among those `taken`, which it joins. It depends only on the calls before it,
 * so a growing conversation keeps its prompt cache and its signatures.
 */
export function uniqueCallId(id: string, isLegal: boolean, taken: Set<string>): string {
  let mapped = id;
  if (!isLegal || taken.has(id)) {
    const hash = new Hash().add(String(taken.size));
    do mapped = hash.add(id).toString().slice(-9);
    while (taken.has(mapped));
  }
  taken.add(mapped);
  return mapped;
}
