import type { Prompt } from "../analysis/model.ts";
import { needsNoInput } from "../analysis/prompt.ts";
import type { ConditionNode, LoopNode, Path, TemplateNode } from "../syntax/ast.ts";
import { block, comment, paragraphs, quote, templateText, type Code } from "./code.ts";
import type { Module } from "./module.ts";
import { requiredHelper, textHelper, truthyHelper } from "./prompt-helpers.ts";
import { exportedType } from "./typescript.ts";

const symbols = { eq: "===", ne: "!==", gt: ">", gte: ">=", lt: "<", lte: "<=" };

/** What a loop's alias may not be called: reserved words, and the names that the code around it uses. */
const unavailable = new Set(
  `arguments async await break case catch class const continue debugger default delete do else enum eval export extends
  false finally for function if implements import in instanceof interface let new null of package private protected
  public return static super switch this throw true try typeof undefined var void while with yield
  _ blocks globalThis input out required text truthy`.split(/\s+/),
);

export function emitPrompt(prompt: Prompt, module: Module): Code {
  const { exports } = prompt;
  const constructor = block(`constructor(input: ${exports.input}${needsNoInput(prompt) ? " = {}" : ""})`, [
    "this.input = input;",
  ]);
  const members = paragraphs([
    [`readonly input: ${exports.input};`],
    constructor,
    new Renderer(prompt, module).methods(),
  ]);
  return paragraphs([
    exportedType(exports.input, undefined, prompt.input, "input", module),
    [...comment(`The "${prompt.name}" prompt.`), ...block(`export class ${exports.class}`, members)],
  ]);
}

class Renderer {
  readonly #prompt: Prompt;
  readonly #module: Module;
  readonly #aliases = new Map<string, { local: string; used: boolean }>();
  #readsInput = false;
  /** How many conditions hold around the code being written. */
  #conditions = 0;

  constructor(prompt: Prompt, module: Module) {
    this.#prompt = prompt;
    this.#module = module;
  }

  methods(): Code {
    const { template } = this.#prompt.section;
    if (!this.#prompt.hasCacheBreakpoint) return block("toString(): string", this.#withInput(this.#textBody(template)));
    const blockType = "{ text: string; cache: boolean }[]";
    const body = [
      `const blocks: ${blockType} = [];`,
      'let out = "";',
      ...this.#statements(template),
      "return [...blocks, { text: out, cache: false }];",
    ];
    return paragraphs([
      [...comment("The text, cut at each `.cache` line."), ...block(`toBlocks(): ${blockType}`, this.#withInput(body))],
      block("toString(): string", ['return this.toBlocks().reduce((out, block) => out + block.text, "");']),
    ]);
  }

  #withInput(body: Code): Code {
    if (!this.#readsInput) return body;
    // Plain JavaScript may pass anything, and must still be told which variable is missing.
    return [
      `const input: ${this.#module.global("Partial")}<${this.#prompt.exports.input}> = this.input ?? {};`,
      ...body,
    ];
  }

  #textBody(nodes: TemplateNode[]): Code {
    const firstBlock = nodes.findIndex((node) => !isInline(node));
    if (firstBlock < 0) return [`return ${this.#literal(nodes)};`];
    return [
      `let out = ${this.#literal(nodes.slice(0, firstBlock))};`,
      ...this.#statements(nodes.slice(firstBlock)),
      "return out;",
    ];
  }

  #statements(nodes: TemplateNode[]): Code {
    const statements: Code[] = [];
    let run: TemplateNode[] = [];
    const endRun = () => {
      if (run.length > 0) statements.push([`out += ${this.#literal(run)};`]);
      run = [];
    };
    for (const node of nodes) {
      if (isInline(node)) {
        run.push(node);
        continue;
      }
      endRun();
      if (node.kind === "condition") statements.push(this.#condition(node));
      else if (node.kind === "loop") statements.push(this.#loop(node));
      else statements.push(["blocks.push({ text: out, cache: true });", 'out = "";']);
    }
    endRun();
    return statements.flat();
  }

  #literal(nodes: TemplateNode[]): string {
    const pieces = nodes.map((node) => {
      if (node.kind === "text") return templateText(node.text);
      if (node.kind === "variable") return `\${${this.#checked(textHelper(this.#module), node.path)}}`;
      return node.kind === "include" ? `\${${this.#include(this.#prompt.includes.get(node)!)}}` : "";
    });
    return `\`${pieces.join("")}\``;
  }

  #include({ section, exports, input }: Prompt): string {
    const create = `new ${this.#module.generated(section.source, exports.class)}`;
    if (input.fields.length === 0) return `${create}().toString()`;
    // A condition may have shown an optional value to be there, which `tsc` cannot follow.
    const cast = this.#conditions > 0 ? ` as ${this.#module.generated(section.source, exports.input, "type")}` : "";
    return `${create}(this.input${cast}).toString()`;
  }

  #condition({ path, comparison, body, otherwise }: ConditionNode): Code {
    let test: string;
    if (comparison) {
      const { operator, operand } = comparison;
      const value = (side: Path) => this.#checked(requiredHelper(this.#module), side);
      const right =
        "steps" in operand ? value(operand) : typeof operand.value === "string" ? quote(operand.value) : operand.value;
      test = `${value(path)} ${symbols[operator]} ${right}`;
    } else {
      test = `${truthyHelper(this.#module)}(${this.#access(path)})`;
    }
    this.#conditions++;
    const whenTrue = this.#statements(body);
    this.#conditions--;
    return otherwise
      ? [`if (${test}) {`, whenTrue, "} else {", this.#statements(otherwise.body), "}"]
      : block(`if (${test})`, whenTrue);
  }

  #loop({ path, alias, body }: LoopNode): Code {
    const items = this.#checked(requiredHelper(this.#module), path);
    const name = alias!.text;
    // No `.af` name has a `$`, and every class that a prompt may include starts with a capital or has no case.
    const isFree = !unavailable.has(name) && /^[a-z]/.test(name) && !this.#module.isTaken(name);
    const item = { local: isFree ? name : `$${name}`, used: false };
    this.#aliases.set(name, item);
    const statements = this.#statements(body);
    this.#aliases.delete(name);
    return block(`for (const ${item.used ? item.local : "_"} of ${items})`, statements);
  }

  /** A call that reads a variable, and throws with its name if it is not there. */
  #checked(helper: string, path: Path): string {
    return `${helper}(${this.#access(path)}, ${quote(this.#prompt.name)}, ${quote(path.text)})`;
  }

  #access({ steps }: Path): string {
    const [first, ...rest] = steps.map((step) => step.text) as [string, ...string[]];
    const alias = this.#aliases.get(first);
    if (alias) alias.used = true;
    else this.#readsInput = true;
    return [alias?.local ?? `input.${first}`, ...rest].join("?.");
  }
}

function isInline(node: TemplateNode): boolean {
  return node.kind === "text" || node.kind === "variable" || node.kind === "include";
}
