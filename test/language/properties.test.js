import { basename, dirname } from "node:path";
import { format, hasErrors, parse, Source } from "agentflow/compiler";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compileFiles } from "../support/language.js";
import { damagedSources, sources } from "./arbitrary-sources.js";

const seed = Number(process.env.FUZZ_SEED ?? 1);
const parseText = (text) => parse(new Source("main.af", text));
const inFolders = (texts) => Object.fromEntries(texts.map((text, index) => [`${index}/main.af`, text]));
const outputsOf = ({ outputs }) => Object.fromEntries(outputs.map(({ path, text }) => [basename(dirname(path)), text]));

test("formatting is idempotent and never changes generated code", async () => {
  const texts = [...fc.sample(sources, { seed, numRuns: 400 }), ...fc.sample(damagedSources, { seed, numRuns: 400 })];
  const parsable = texts.filter((text) => !hasErrors(parseText(text).diagnostics));
  const formatted = parsable.map((text) => format(parseText(text)));
  expect(formatted.map((text) => format(parseText(text)))).toEqual(formatted);

  const before = outputsOf(await compileFiles(inFolders(parsable)));
  expect(outputsOf(await compileFiles(inFolders(formatted)))).toEqual(before);
  expect(Object.keys(before).length).toBeGreaterThan(200);
});

test("any text gives diagnostics inside the file, or code that compiles", async () => {
  const texts = [
    ...fc.sample(sources, { seed: seed + 1, numRuns: 500 }),
    ...fc.sample(damagedSources, { seed: seed + 1, numRuns: 1000 }),
  ];
  const { project, outputs, diagnostics } = await compileFiles(inFolders(texts));
  const misplaced = diagnostics.filter(
    ({ location: { start, end, source } }) => !(start >= 0 && start <= end && end <= source.text.length),
  );
  expect(misplaced).toEqual([]);
  expect(outputs.length).toBeGreaterThan(300);
  expect((await project.tsc()).output).toBe("");
});

test("any text, once escaped, renders as itself", async () => {
  const unit = fc.oneof(
    fc.string({ unit: "binary", maxLength: 1 }),
    fc.constantFrom("<", "!", "?", "*", "/", ">", "else", "\\", "`", "${", "\n", ".", "title ", " "),
  );
  const texts = fc
    .sample(fc.string({ unit, maxLength: 40, size: "max" }), { seed, numRuns: 500 })
    .map((text) => `[${text.replace(/[\r\0]/g, "")}]`);
  const escape = (text) => text.replace(/<(?=[!?*/]|else>)/g, "\\<").replace(/(?<=\n[^\S\n]*)\./g, "\\.");
  // A backslash before a leading dot is the one thing that has no escape.
  const writable = texts.filter((text) => !/\n[^\S\n]*\\\./.test(text));
  const { project, report } = await compileFiles(
    writable.map((text, index) => `.title P${index}\n${escape(text)}\n`).join(""),
  );
  const module = project.load("main_af.ts");
  expect(report).toBe("");
  expect(writable.map((_, index) => String(new module[`P${index}`]()))).toEqual(writable);
});

test("formatting tidies directives and the space between sections, and leaves prompts alone", () => {
  const untidy =
    "\n\n.title   Hi \n\n\n  Hello  <!name> \n\n\nBye\n.# about find\n.tool find\n\t.param  q?   int(1..5)  =  2   How  many.\n\n\nFinds.  \n.agent a\n.tools a ,b";
  expect(format(parseText(untidy))).toBe(
    ".title Hi\n\n  Hello  <!name> \n\n\nBye\n\n.# about find\n.tool find\n.param q? int(1..5) = 2 How  many.\n\nFinds.\n\n.agent a\n.tools a, b\n",
  );
});
