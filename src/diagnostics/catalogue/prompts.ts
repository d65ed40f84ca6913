import type { Location } from "../../syntax/source.ts";
import { error, warning } from "../diagnostic.ts";
import { didYouMean } from "../suggest.ts";
import { oneOf, quote } from "../words.ts";

export const unfinishedTag = error("AF001", (opening: string) => ({
  message: "this tag has no `>` on its line",
  hint: `End it with \`>\`, or write \`\\${opening}\` for text.`,
}));

export const unmatchedClose = error("AF002", (name: string) => ({
  message: `${quote(`</${name}>`)} has no open block to close`,
  hint: `Remove it, or write ${quote(`\\</${name}>`)} for text.`,
}));

interface Clues {
  misspelled: Location | undefined;
  takenBy: Location | undefined;
}

export const unclosedBlock = error("AF003", (name: string, { misspelled, takenBy }: Clues) => ({
  message: `the block on ${quote(name)} is never closed`,
  hint: `End it with ${quote(`</${name}>`)}.`,
  related:
    (takenBy && { location: takenBy, label: "this literal tag takes the first closer for itself" }) ??
    (misspelled && { location: misspelled, label: "this names no block, so it is text" }),
}));

export const mismatchedClose = error("AF004", (name: string, inner: string, opened: Location) => ({
  message: `${quote(`</${name}>`)} comes while the block on ${quote(inner)} is still open`,
  hint: `Write ${quote(`</${inner}>`)} first.`,
  related: { location: opened, label: "opened here" },
}));

export const secondElse = error("AF005", (first: Location) => ({
  message: "this condition already has an `<else>`",
  hint: "For a third case, put another condition inside the `<else>`.",
  related: { location: first, label: "the first is here" },
}));

export const misplacedElse = error("AF006", (inLoop: boolean) => ({
  message: inLoop ? "a loop has no `<else>`" : "`<else>` stands outside any condition",
  hint: inLoop
    ? "For an empty list, put the loop inside a condition on the list, and give that the `<else>`."
    : "Put it between `<?name>` and `</name>`, or write `\\<else>` for text.",
}));

export const badPath = error("AF007", (text: string) => ({
  message: text ? `${quote(text)} is not a variable name` : "this tag names no variable",
  hint: "A name is letters, digits and `_`, with dots between its parts, and starts with no digit. For text, put `\\` before the `<`.",
}));

export const spaceBeforePath = error("AF007", (text: string) => ({
  message: "a tag's name follows it with no space",
  hint: "Remove the space, or put `\\` before the `<` for text.",
  fix: text,
}));

export const badVariableType = error("AF008", (text: string, meant: string | undefined) => ({
  message: `${quote(text)} is not a variable's type`,
  ...didYouMean(
    meant,
    "Use `string`, `int`, `float` or `bool`. A list gets its type from a loop: `<*tags []string as tag>`.",
  ),
}));

export const extraWords = error("AF008", () => ({
  message: "a variable takes a name and a type, and nothing more",
  hint: "Remove these words. To compare, use a condition: `<?age int gte 18>`.",
}));

export const badElementType = error("AF008", (text: string, meant: string | undefined) => ({
  message: `${quote(text)} is not a type that a loop can hold`,
  ...didYouMean(meant, "Use `string`, `int`, `float`, `bool`, `type(name)`, or a capitalised name such as `Item`."),
}));

export const badOperator = error("AF009", (text: string, meant: string | undefined) => ({
  message: `${quote(text)} is not an operator`,
  ...didYouMean(meant, "Use `eq`, `ne`, `gt`, `gte`, `lt` or `lte`."),
}));

export const missingOperand = error("AF009", (operator: string) => ({
  message: `\`${operator}\` has nothing to compare with`,
  hint: `Follow it with a value or a variable, as in \`<?count ${operator} 3>\`.`,
}));

export const badOperand = error("AF009", (text: string) => ({
  message: `${quote(text)} is not a value to compare with`,
  hint: 'Use one number, `true`, `false`, "text in straight double quotes" or variable. Nest conditions to combine them.',
}));

export const unorderedType = error("AF009", (operator: string) => ({
  message: `\`${operator}\` cannot compare \`bool\` values`,
  hint: "Use `eq` or `ne`, or test the variable alone.",
}));

export const incomparable = error("AF009", (kind: string) => ({
  message: `${kind} cannot be compared`,
  hint: "Compare a string, a number or a `bool`, or test the variable alone.",
}));

export const badLoop = error("AF010", (path: string) => ({
  message: "a loop needs a list, its type, `as` and a name for each item",
  hint: `Write ${quote(`<*${path} []Item as item>`)}, or \`\\<*\` for text.`,
}));

export const notAListType = error("AF010", (text: string, meant: string) => ({
  message: `a loop's type starts with \`[]\`, and ${quote(text)} does not`,
  ...didYouMean(meant, ""),
}));

export const shadowedAlias = error("AF010", (alias: string, outer: Location) => ({
  message: `${quote(alias)} already names the item of an outer loop`,
  hint: "Give this loop's item another name.",
  related: { location: outer, label: "the outer loop" },
}));

export const almostElse = warning("AF017", (tag: string) => ({
  message: "this tag is read as text, but looks like `<else>`",
  hint: "Write exactly `<else>`. For a further case, put another condition inside it.",
  fix: /^<\W*else\W*$/i.test(tag) ? "<else>" : undefined,
}));

export const almostBlock = error("AF007", (name: string, closer: Location) => ({
  message: `this looks like a block on ${quote(name)}, but is not written as one`,
  hint: `Write ${quote(`<?${name}>`)} or ${quote(`<*${name} []Item as item>`)} with nothing else around the name; \`<else>\` negates. For text, escape the closer.`,
  related: { location: closer, label: "this would close it" },
}));

export const conflictingTypes = error("AF101", (name: string, here: string, there: string, first: Location) => ({
  message: `${quote(name)} is used as ${here} here, but is ${there}`,
  hint: "A variable has one type throughout a prompt, the prompts it includes and the prompts of one agent.",
  related: { location: first, label: `${there} because of this` },
}));

export const unprintable = error("AF101", (name: string, kind: string, first: Location) => ({
  message: `${quote(name)} is ${kind}, which cannot be printed`,
  hint: "Print one of an object's fields, or loop over a list.",
  related: { location: first, label: `${kind} because of this` },
}));

export const unknownMember = error(
  "AF105",
  (name: string, owner: string, known: string[], meant: string | undefined) => ({
    message: `${quote(owner)} has no field ${quote(name)}`,
    ...didYouMean(meant, known.length > 0 ? `Use ${oneOf(known)}.` : "Its type declares no fields."),
  }),
);

export const untestedOptional = error("AF106", (name: string) => ({
  message: `${quote(name)} is optional in its \`.type\`, so it may be missing here`,
  hint: `Put this inside ${quote(`<?${name}>`)} and ${quote(`</${name}>`)}.`,
}));

export const impossibleValue = error("AF107", (value: string, known: string[], meant: string | undefined) => ({
  message: `this variable is never ${quote(value)}`,
  ...didYouMean(meant && JSON.stringify(meant), `It is ${oneOf(known)}.`),
}));

export const includeCycle = error("AF108", (titles: string[]) => ({
  message: `prompts include each other in a cycle: ${titles.join(" -> ")}`,
  hint: "Move the shared text into a prompt that includes neither.",
}));

export const misplacedCache = error("AF109", (reason: "block" | "count" | "included") => ({
  message: {
    block: "`.cache` stands inside a block",
    count: "a prompt may have at most 3 `.cache` lines",
    included: "an included prompt may not have `.cache`",
  }[reason],
  hint: "Put one `.cache` in the system prompt itself, outside any block, after the text that never changes.",
}));
