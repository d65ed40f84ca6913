// Providers, tools and models may quote a key, so all that goes to the page passes through here.
import { secrets } from "../../runtime/testing/redact.ts";
import { messageOf } from "../workbench/run-test.ts";

function hide(text: string, known: string[]): string {
  return known.reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
}

/** JSON for the page. */
export function withoutSecrets(value: unknown): string {
  const known = secrets();
  return JSON.stringify(value, (_, part: unknown) => (typeof part === "string" ? hide(part, known) : part));
}

/** Cuts streamed text into what may be sent now, and an end that could turn out to be the start of a secret. */
export function splitSafely(streamed: string): [safe: string, held: string] {
  const known = secrets();
  const text = hide(streamed, known);
  let cut = Math.max(0, text.length - Math.max(0, ...known.map(({ length }) => length)));
  while (cut < text.length && !known.some((secret) => secret.startsWith(text.slice(cut)))) cut++;
  return [text.slice(0, cut), text.slice(cut)];
}

/** An error may also quote an address that has a password in it. */
export function safeMessageOf(error: unknown): string {
  return messageOf(error).replace(/(?<=:\/\/)[^\s/]+(?=@)/g, "[hidden]");
}
