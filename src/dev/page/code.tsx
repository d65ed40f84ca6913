/** @jsxImportSource preact */
// Just enough colour to find one's way. Each group of a pattern is named for its class.
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";

const quoted = String.raw`"(?:[^"\\\n]|\\.)*"`;
const keywords = "import|export|from|type|interface|class|extends|const|let|function|return|new|if|else|for|readonly";

const patterns = {
  json: new RegExp(`(?<key>${quoted}(?=:))|(?<string>${quoted})|(?<number>-?\\d[\\d.e+-]*|true|false|null)`, "g"),
  ts: new RegExp(
    `(?<comment>//.*|/\\*[^]*?\\*/)|(?<string>${quoted}|\`(?:[^\`\\\\]|\\\\[^])*\`)|\\b(?<keyword>${keywords})\\b(?!:)`,
    "g",
  ),
  af: /(?<comment>^\.#.*)|(?<keyword>^\.[a-z]+)|(?<key><[!?*/][\p{L}_][^<>\n]*>|<else>|@\w+)/gmu,
};

/** Past this, colour would make the page slow. */
const maxColoured = 200_000;

export function coloured(text: string, language: keyof typeof patterns): ComponentChildren[] {
  if (text.length > maxColoured) return [text];
  const parts: ComponentChildren[] = [];
  let end = 0;
  for (const match of text.matchAll(patterns[language])) {
    const [kind] = Object.entries(match.groups!).find(([, found]) => found !== undefined)!;
    parts.push(text.slice(end, match.index), <span class={`token-${kind}`}>{match[0]}</span>);
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

export function Code({ text, language }: { text: string; language: keyof typeof patterns }) {
  return <pre class="code">{coloured(text, language)}</pre>;
}

/** Laid out and coloured if it is JSON, and otherwise as it is. */
export function Data({ text }: { text: string }) {
  // A chat is drawn again for each word that streams in.
  return useMemo(() => {
    const json = laidOut(text);
    return json === undefined ? <pre class="code">{text}</pre> : <Code text={json} language="json" />;
  }, [text]);
}

/** Undefined unless `text` is a JSON object or list. One with a number that parsing would round is left as it is. */
export function laidOut(text: string): string | undefined {
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value !== "object") return undefined;
    return text.length < 72 || /\d{16}/.test(text) ? text : JSON.stringify(value, null, 2);
  } catch {
    return undefined;
  }
}
