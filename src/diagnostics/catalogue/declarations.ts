import type { Location } from "../../syntax/source.ts";
import { error } from "../diagnostic.ts";
import { didYouMean } from "../suggest.ts";
import { oneOf, quote } from "../words.ts";

export const duplicateTitle = error("AF102", (title: string, first: Location) => ({
  message: `this file already has a prompt named ${quote(title)}`,
  hint: "Give each prompt of a file its own title.",
  related: { location: first, label: "the first is here" },
}));

export const badTitle = error("AF201", (title: string, untitled: boolean) => ({
  message: `${untitled ? "the file name" : "the title"} ${quote(title)} cannot name a TypeScript class`,
  hint: untitled ? "Put a `.title` line above the text." : "Start it with a letter, and avoid `Object`.",
}));

export const badName = error("AF201", (kind: string, name: string, meant: string | undefined) => ({
  message: `${quote(name)} cannot be the name of this \`.${kind}\``,
  ...didYouMean(
    meant,
    "Use up to 64 ASCII letters, digits, `_` and `-`, starting with a letter. Providers refuse other names.",
  ),
}));

export const badTypeName = error("AF201", (name: string) => ({
  message: `${quote(name)} cannot be the name of a \`.type\``,
  hint: "Use one word of letters, digits, `_` and `-`, starting with a letter.",
}));

export const duplicateDeclaration = error("AF202", (kind: string, name: string, other: Location) => ({
  message: `the directory has another \`.${kind}\` named ${quote(name)}`,
  hint: "The files of a directory share their tools, outputs, types and agents, so rename one.",
  related: { location: other, label: "the other one" },
}));

export const nameClash = error("AF203", (name: string, first: Location) => ({
  message: `two declarations would both generate the name ${quote(name)}`,
  hint: "Rename one of them.",
  related: { location: first, label: "the other one" },
}));

export const unknownName = error("AF204", (what: string, name: string, known: string[], meant: string | undefined) => ({
  message: `the directory has no ${what} named ${quote(name)}`,
  ...didYouMean(
    meant,
    known.length > 0 ? `It has ${oneOf(known)}.` : "Declare it in any `.af` file of this directory.",
  ),
}));

export const ambiguousName = error("AF205", (name: string, meanings: string[]) => ({
  message: `${quote(name)} could mean ${meanings.join(" or ")}`,
  hint: "Rename all but one of them.",
}));

export const unclearSystem = error("AF301", (titles: string[]) => ({
  message: "this agent does not say which prompt is its system prompt",
  hint: `Add \`.system\` with ${oneOf(titles)}. It may be left out when the file has one titled prompt.`,
}));

export const repeatedTool = error("AF302", (name: string, first: Location) => ({
  message: `this agent already has a tool that is implemented as ${quote(name)}`,
  hint: "List each tool once, and give tools names that differ by more than case and punctuation.",
  related: { location: first, label: "the first is here" },
}));

export const agentCycle = error("AF303", (names: string[]) => ({
  message:
    names.length === 2
      ? "an agent cannot be its own subagent"
      : `agents call each other in a cycle: ${names.join(" -> ")}`,
  hint: "Take it out of `.tools`. Agents that need to talk both ways can use `send_message`.",
}));

export const undescribedSubagent = error("AF304", (name: string, agent: Location) => ({
  message: `the subagent ${quote(name)} has no description`,
  hint: "The calling model reads it to decide when to hand over. Write a sentence in that agent's section.",
  related: { location: agent, label: "declared here" },
}));
