import { error, warning } from "../diagnostic.ts";
import { quote } from "../words.ts";

export const notUtf8 = error("AF020", () => ({
  message: "this file is not UTF-8 text",
  hint: "Save it again with the UTF-8 encoding.",
}));

export const tooLarge = error("AF021", (bytes: number) => ({
  message: `this file is larger than ${bytes / 1024 / 1024} MiB`,
  hint: "Split it, or pass long text to the prompt as a variable.",
}));

export const tooDeep = error("AF022", (things: string, limit: number) => ({
  message: `${things} nest more than ${limit} deep here`,
  hint: "Flatten the structure.",
}));

export const mergeConflict = warning("AF023", () => ({
  message: "this looks like an unresolved merge conflict, and the model would read both sides",
  hint: "Keep one side and remove the markers. In an example of a conflict, indent them.",
}));

export const foreignOutput = error("AF901", (output: string) => ({
  message: `${quote(output)} exists and af did not generate it`,
  hint: "af never overwrites such a file. Rename or delete it, or rename this source.",
}));

export const sharedOutput = error("AF902", (output: string, other: string) => ({
  message: `this file and ${quote(other)} would both generate ${quote(output)}`,
  hint: "Rename one of them. Names that differ only in case are one file on macOS and Windows.",
}));

export const unimportable = error("AF903", (path: string, character: string) => ({
  message: `generated code cannot import from ${quote(path)}, since an import cannot hold ${JSON.stringify(character)}`,
  hint: "Rename the file or folder that has it in its name.",
}));
