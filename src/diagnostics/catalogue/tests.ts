import type { Location } from "../../syntax/source.ts";
import { error } from "../diagnostic.ts";
import { didYouMean } from "../suggest.ts";
import { oneOf, quote } from "../words.ts";

export const badTestName = error("AF601", (name: string) => ({
  message: `${quote(name)} cannot name a test`,
  hint: "Say in words what the test shows. Its letters and digits name its recording.",
}));

export const duplicateTest = error("AF601", (name: string, first: Location) => ({
  message: `this file already has a test named like ${quote(name)}`,
  hint: "Names must differ in their first 80 letters and digits, which name the recording.",
  related: { location: first, label: "the first is here" },
}));

export const unclearSubject = error("AF602", (names: string[]) => ({
  message: "this test does not say which prompt or agent it runs",
  hint: `Add \`.run\` with ${names.length > 0 ? oneOf(names) : "a name"}. It may be left out when the file has one agent, or else one prompt.`,
}));

export const nothingExpected = error("AF603", () => ({
  message: "this test expects nothing",
  hint: 'Add a line such as `.expect text contains "refund"`. To start a line of text with `.test`, write `\\.test`.',
}));

export const badExpectation = error("AF604", (wanted: string, choices: readonly string[], meant?: string) => ({
  message: `expected ${wanted} here`,
  ...didYouMean(meant, `Write ${oneOf(choices)}.`),
}));

export const badValue = error("AF605", (reason: string, meant?: string) => ({
  message: `this value cannot be read: ${reason}`,
  ...didYouMean(meant, 'Write JSON, such as `"text"`, `3`, `true` or `{ "id": 1 }`, and indent any further lines.'),
}));

export const badRegularExpression = error("AF605", (reason: string) => ({
  message: `\`matches\` takes a regular expression: ${reason}`,
  hint: "Write it between slashes, as in `/refund(ed)?/i`. The flags are `i`, `m`, `s` and `u`.",
}));

export const looseText = error("AF606", (directive: string) => ({
  message: `this line could be more of the \`.${directive}\` above it, or a description`,
  hint: "Indent it to continue that line, or leave a blank line above it.",
}));

export const unknownField = error("AF607", (owner: string, name: string, known: string[], meant?: string) => ({
  message: `${owner} has no ${quote(name)}`,
  ...didYouMean(meant, known.length > 0 ? `It has ${oneOf(known)}.` : "It has no fields."),
}));

export const wrongValue = error("AF608", (path: string, problem: string, meant?: string) => ({
  message: `${quote(path)}: ${problem}`,
  ...didYouMean(meant, "Change the value, or the declaration that it has to fit."),
}));

export const missingValue = error("AF609", (path: string) => ({
  message: `${quote(path)} is required, and has no value`,
  hint: 'Give it one. An input takes a line such as `.input name "Ada"`.',
}));

export const repeatedValue = error("AF610", (path: string) => ({
  message: `${quote(path)} already has a value`,
  hint: "Keep one of the two lines.",
}));

export const wrongOperator = error("AF611", (operator: string, path: string, fitting: readonly string[]) => ({
  message: `\`${operator}\` does not apply to ${quote(path)}`,
  hint: `Use ${oneOf(fitting)}.`,
}));

export const unavailableTool = error("AF612", (agent: string, name: string, known: string[], meant?: string) => ({
  message: `in this test, the agent ${quote(agent)} cannot call a tool named ${quote(name)}`,
  ...didYouMean(meant, known.length > 0 ? `It can call ${oneOf(known)}.` : "It has no tools."),
}));

export const needsAgent = error("AF613", (prompt: string) => ({
  message: `this line needs an agent, and ${quote(prompt)} is a prompt`,
  hint: "A prompt's test takes `.input` and `.expect prompt`. To send it to a model, declare an `.agent` and `.run` that.",
}));

export const nothingToCheck = error("AF614", (agent: string, subject: string, directive: string) => ({
  message: `the agent ${quote(agent)} has no ${subject} to check`,
  hint: `Give it one with \`${directive}\`.`,
}));

export const noMessage = error("AF615", (agent: string) => ({
  message: `the agent ${quote(agent)} has been given nothing to answer`,
  hint: "Put a `.message` line above this one.",
}));
