import type { Location } from "../../syntax/source.ts";
import { error, warning } from "../diagnostic.ts";
import { didYouMean } from "../suggest.ts";
import { oneOf, quote } from "../words.ts";

export const badFieldName = error("AF007", (text: string) => ({
  message: `${quote(text)} is not a field name`,
  hint: "Write letters, digits, `_` or `-`, as in `note`, `filter.since` or `lines[].sku`, with any `?` at the very end.",
}));

export const unknownType = error("AF008", (text: string, meant: string | undefined) => ({
  message: `${quote(text)} is not a type`,
  ...didYouMean(
    meant === text ? undefined : meant,
    "Use `string`, `int`, `float`, `bool`, `enum(a, b)`, `type(name)`, `oneof(a, b)`, `object`, `any`, or `[]` before one of them.",
  ),
  ...(text === "number" && {
    hint: "Write `float`, or `int` for whole numbers. If this starts the description, capitalise it.",
  }),
}));

export const detachedType = error("AF008", () => ({
  message: "this looks like part of the type, but would be read as the description",
  hint: "A type has no space outside its parentheses: `int(1..5)`, `[]string`, `type(address)`, `int?`. If this is the description, start it with a word.",
}));

export const unclosedType = error("AF008", () => ({
  message: "this type has no closing parenthesis",
  hint: "End it with `)` on the same line.",
}));

export const wrongTypeCount = error("AF008", (name: "type" | "oneof") => ({
  message: name === "type" ? "`type(...)` names one `.type`" : "`oneof(...)` names two or more `.type`s",
  hint: "For example: `type(address)` or `oneof(card, transfer)`.",
}));

export const misspelledType = warning("AF012", (word: string, meant: string) => ({
  message: `${quote(word)} is read as the start of the description, so this is a string`,
  hint: `Did you mean \`${meant}\`? If it is the description, write \`string\` before it.`,
  fix: meant,
}));

export const wrappedField = warning("AF019", (name: string, kind: string) => ({
  message: `this line describes the whole ${kind}, not ${quote(name)}`,
  hint: `Join it to the line above, or put a blank line before it.`,
}));

export const typeOrProse = warning("AF018", (word: string) => ({
  message: `\`${word}\` is read as the type, but may be the first word of the description`,
  hint: `For a string, write \`string\` before it. To keep the type, start the description with a capital.`,
  fix: `string ${word}`,
}));

export const repeatedField = error("AF220", (name: string, first: Location) => ({
  message: `${quote(name)} is declared twice`,
  hint: "Keep one of the two.",
  related: { location: first, label: "first declared here" },
}));

export const conflictingField = error("AF221", (name: string, other: Location) => ({
  message: `this line and another disagree on what ${quote(name)} is`,
  hint: "`a.b` makes `a` an `object`, and `a[].b` makes it a `[]object`.",
  related: { location: other, label: "the other line" },
}));

export const emptyEnum = error("AF222", () => ({
  message: "this enum has no values",
  hint: "List them with commas: `enum(low, high)`.",
}));

export const badEnumValue = error("AF222", (text: string) => ({
  message: `${quote(text)} is not an enum value`,
  hint: 'Separate values with commas, and put unusual ones in double quotes: `enum(new, "in progress", late: "Past its date")`.',
}));

export const repeatedValue = error("AF222", (value: string) => ({
  message: `${quote(value)} is listed twice`,
  hint: "Keep one of the two.",
}));

export const badRange = error("AF223", (text: string, of: "int" | "float" | "length") => ({
  message: `${quote(text)} is not a range of ${{ int: "whole numbers", float: "numbers", length: "lengths" }[of]}`,
  hint: "Write the lower end first, and leave out either end if you like: `1..100`, `1..` or `..100`.",
}));

export const unknownFormat = error("AF223", (text: string, known: string[], meant: string | undefined) => ({
  message: `${quote(text)} is not a constraint on strings`,
  ...didYouMean(meant, `Use a length such as \`1..280\`, a \`/pattern/\`, or ${oneOf(known)}.`),
}));

export const badPattern = error("AF223", (reason: string) => ({
  message: `this pattern is not valid: ${reason}`,
  hint: "Patterns are JavaScript regular expressions with the `u` flag.",
}));

export const repeatedConstraint = error("AF223", (kind: string) => ({
  message: `this string already has a ${kind}`,
  hint: "Keep one of the two.",
}));

export const unreadableDefault = error("AF224", () => ({
  message: "`=` needs a default value after it",
  hint: 'Write a number, `true`, `false`, an enum value or "text in double quotes".',
}));

export const unquotedDefault = error("AF224", (word: string) => ({
  message: "there is no telling where this default ends and the description starts",
  hint: `Put all of the default in double quotes, as in ${quote(`"${word}"`)}.`,
}));

export const unfitDefault = error("AF224", (name: string) => ({
  message: `this default is not a value that ${quote(name)} can have`,
  hint: "A default fits its type and constraints. Lists and objects take none.",
}));

export const defaultInOutput = error("AF224", () => ({
  message: "an output's field has no default, since the model answers every field",
  hint: "Remove it. An optional field is `null` when it does not apply.",
}));

export const openOutputField = error("AF225", (name: string) => ({
  message: `${quote(name)} may hold undeclared data, which strict outputs do not allow`,
  hint: "Declare its fields with dotted names or a `.type`, in place of `any` or a bare `object`.",
}));

export const emptyOutput = error("AF225", (name: string) => ({
  message: `the output ${quote(name)} has no fields`,
  hint: "Add a line such as `.field summary One sentence.`",
}));

export const tagClash = error("AF226", (type: string, field: Location) => ({
  message: `${quote(type)} cannot be in a union, because it has a field named \`type\``,
  hint: "A union adds its own `type` field, which names the variant. Rename this one.",
  related: { location: field, label: "declared here" },
}));

export const endlessType = error("AF227", (name: string) => ({
  message: `${quote(name)} always contains itself, so no value of it can end`,
  hint: "Make the field that leads back optional, or a list.",
}));

export const inheritedName = error("AF228", (name: string) => ({
  message: `every JavaScript object already has ${quote(name)}, so a missing one could not be told apart`,
  hint: "Choose another name.",
}));
