import type { Location } from "../../syntax/source.ts";
import { error, warning } from "../diagnostic.ts";
import { didYouMean } from "../suggest.ts";
import { oneOf, quote } from "../words.ts";

const asText = "To start a line of text with a dot, write `\\.`.";

export const unknownDirective = error("AF013", (name: string, meant: string | undefined) => ({
  message: `${quote(`.${name}`)} is not a directive`,
  ...didYouMean(meant && `.${meant}`, asText),
}));

export const wrongCase = error("AF013", (name: string) => ({
  message: `directives are lower case, so ${quote(`.${name}`)} is not one`,
  hint: `Write \`.${name.toLowerCase()}\`. ${asText}`,
  fix: `.${name.toLowerCase()}`,
}));

export const damagedDirective = error("AF013", (name: string) => ({
  message: `this looks like \`.${name}\`, but does not start with exactly that`,
  hint: "A directive is one dot and its name, with no space or invisible character. If this is text, capitalise it.",
  fix: `.${name}`,
}));

export const markupInTitle = error("AF201", () => ({
  message: "a title holds no braces or tags",
  hint: `It only names the prompt, whose text goes on the lines below. ${asText}`,
}));

export const misplacedDirective = error("AF014", (name: string, homes: string[], section: string) => ({
  message: `\`.${name}\` does not belong in ${section === "title" ? "a prompt" : `this \`.${section}\` section`}`,
  hint: `It goes below ${oneOf(homes.map((home) => `.${home}`))}. ${asText}`,
}));

export const afterSql = error("AF014", (name: string) => ({
  message: `\`.${name}\` stands below \`.sql\`, where everything is part of the query`,
  hint: "Move it above the `.sql` line.",
}));

export const indentedHeader = error("AF014", (name: string) => ({
  message: `an indented \`.${name}\` in a prompt could be text or a new section`,
  hint: `Remove the indentation to start a section, or write \`\\.${name}\` for text.`,
}));

export const repeatedDirective = error("AF015", (name: string, first: Location) => ({
  message: `this section already has \`.${name}\``,
  hint: "Keep one of the two.",
  related: { location: first, label: "first given here" },
}));

export const unexpectedArgument = error("AF016", (name: string) => ({
  message: `\`.${name}\` takes nothing after it here`,
  hint: `Put it on a line of its own. ${asText}`,
}));

export const almostDirective = warning("AF017", (written: string, meant: string) => ({
  message: `${quote(`.${written}`)} is read as text, but looks like \`.${meant}\``,
  hint: `Write \`.${meant}\`, or ${quote(`\\.${written}`)} to keep it as text.`,
  fix: `.${meant}`,
}));

export const emptyTitle = error("AF103", () => ({
  message: "this prompt has no title",
  hint: "Name it, as in `.title Greeting`. The title becomes the name of its class.",
}));

export const emptyDirective = error("AF104", (name: string, usage: string) => ({
  message: `\`.${name}\` needs something after it`,
  hint: `For example: \`${usage}\``,
}));

export const badCount = error("AF207", (name: string, text: string) => ({
  message: `\`.${name}\` takes a whole number of at least 1, not ${quote(text)}`,
  hint: "Write digits only, with no unit or separator.",
}));
