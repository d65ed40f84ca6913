import { textOf, type Message } from "../agent/index.ts";
import { checkCounts } from "./options.ts";
import { replaceResults, resultsOf } from "./rewrite.ts";
import { charsOf } from "./size.ts";
import { cutPoint } from "./text.ts";

const headChars = 200;
const clearedNotice = "\n[The rest of this result was cleared to save space.]";

/** Clears tool results down to a short head, except for the `keep` latest. Calls and their ids stay. */
export function microcompact(messages: Message[], { keep = 4 }: { keep?: number | undefined } = {}): Message[] {
  checkCounts("microcompact", 0, { keep });
  const results = resultsOf(messages);
  const cleared = new Map<number, string>();
  for (let place = 0; place < results.length - keep; place++) {
    const result = results[place]!;
    if (charsOf(result) <= headChars + clearedNotice.length) continue;
    const text = textOf(result);
    cleared.set(place, text.slice(0, cutPoint(text, 0, headChars)) + clearedNotice);
  }
  return replaceResults(messages, cleared);
}
