// Walks a prompt's template and infers its input from how each variable is used.
import { basename } from "node:path";
import { ambiguousName } from "../diagnostics/catalogue/declarations.ts";
import { inheritedName } from "../diagnostics/catalogue/fields.ts";
import * as problems from "../diagnostics/catalogue/prompts.ts";
import type {
  Annotation,
  ConditionNode,
  IncludeNode,
  ListType,
  LoopNode,
  Path,
  Section,
  TemplateNode,
} from "../syntax/ast.ts";
import type { Location, Source, Word } from "../syntax/source.ts";
import { scalars, suggestType } from "../syntax/type.ts";
import { checkComparisons, type Compared } from "./comparisons.ts";
import type { Directory } from "./directory.ts";
import { checkImportable } from "./importable.ts";
import { isInherited } from "./names.ts";
import { checkType } from "./type.ts";
import {
  absorb,
  constrain,
  declare,
  describeKind,
  elementOf,
  isOptional,
  memberOf,
  newVariable,
  type Variable,
} from "./variables.ts";

/** What holds at one place in a template. */
interface Scope {
  aliases: ReadonlyMap<string, { item: Variable; location: Location }>;
  /** The variables that the conditions around it have shown to be there. */
  present: ReadonlySet<Variable>;
}

/** `inputOf` gives the checked input of an included prompt. */
export function inferInput(
  section: Section,
  directory: Directory,
  inputOf: (node: IncludeNode) => Variable | undefined,
): Variable {
  return new Inference(section.source, directory, inputOf).run(section.template);
}

class Inference {
  readonly #source: Source;
  readonly #directory: Directory;
  readonly #inputOf: (node: IncludeNode) => Variable | undefined;
  readonly #input = newVariable("");
  readonly #used = new Map<Variable, string>();
  readonly #printed = new Map<Variable, Location>();
  readonly #compared: Compared[] = [];

  constructor(source: Source, directory: Directory, inputOf: (node: IncludeNode) => Variable | undefined) {
    this.#source = source;
    this.#directory = directory;
    this.#inputOf = inputOf;
  }

  run(template: TemplateNode[]): Variable {
    const { report } = this.#directory;
    this.#walk(template, { aliases: new Map(), present: new Set() });
    checkComparisons(this.#compared, report);
    for (const [variable, location] of this.#printed) {
      const { type, opaque, label } = variable;
      if (opaque || (type?.kind !== "object" && type?.kind !== "list")) continue;
      report(problems.unprintable(location, label, describeKind(type.kind), type.location));
    }
    for (const [variable, name] of this.#used) {
      const location = variable.references[0]!;
      if (!variable.opaque) variable.type ??= { kind: "string", location };
      if (name === "__proto__" || (isInherited(name) && isOptional(variable))) report(inheritedName(location, name));
    }
    return this.#input;
  }

  #walk(nodes: TemplateNode[], scope: Scope): void {
    for (const node of nodes) {
      if (node.kind === "condition") this.#condition(node, scope);
      else if (node.kind === "loop") this.#loop(node, scope);
      else if (node.kind === "include") this.#include(node, scope);
      else if (node.kind === "variable") {
        const variable = this.#read(node.path, scope, node.type);
        if (!this.#printed.has(variable)) this.#printed.set(variable, this.#source.at(node.path));
      }
    }
  }

  /** The variables along a path, outermost first. */
  #resolve(path: Path, scope: Scope, annotation?: Annotation): Variable[] {
    const { report } = this.#directory;
    const chain: Variable[] = [];
    for (const [index, step] of path.steps.entries()) {
      const owner = chain.at(-1);
      const location = this.#source.at(step);
      const item = owner ? undefined : scope.aliases.get(step.text)?.item;
      if (owner && !owner.opaque) constrain(owner, "object", this.#source.at(path.steps[index - 1]!), report);
      const variable = item ?? memberOf(owner ?? this.#input, step.text, location, report);
      variable.references.push(location);
      this.#used.set(variable, item ? "" : step.text);
      chain.push(variable);
    }
    // A path that did not parse stands for a variable that nothing else uses.
    if (chain.length === 0) chain.push(newVariable(path.text));
    if (annotation) constrain(chain.at(-1)!, annotation.scalar, this.#source.at(annotation), report);
    return chain;
  }

  /** A use that needs the value to be there. */
  #read(path: Path, scope: Scope, annotation?: Annotation): Variable {
    const chain = this.#resolve(path, scope, annotation);
    const unproven = chain.filter((variable) => !scope.present.has(variable));
    for (const variable of unproven) variable.needed = true;
    const optional = unproven.findLast((variable) => variable.optionalByDeclaration);
    if (optional) {
      const span = { start: path.start, end: path.steps[chain.indexOf(optional)]!.end };
      this.#directory.report(problems.untestedOptional(this.#source.at(span), this.#source.slice(span)));
    }
    return chain.at(-1)!;
  }

  /** Notes the closing tag's path as references too, so that a rename reaches it. */
  #noteCloser({ close }: ConditionNode | LoopNode, scope: Scope): void {
    let variable: Variable | undefined;
    for (const step of close?.steps ?? []) {
      variable = variable
        ? variable.members.get(step.text)
        : (scope.aliases.get(step.text)?.item ?? this.#input.members.get(step.text));
      variable?.references.push(this.#source.at(step));
    }
  }

  #condition(node: ConditionNode, scope: Scope): void {
    const { comparison } = node;
    let inner = scope;
    if (comparison) {
      const { operand } = comparison;
      const left = this.#read(node.path, scope, node.type);
      const right = "value" in operand ? operand : this.#read(operand, scope);
      this.#compared.push({ left, right, comparison, location: this.#source.at(operand) });
    } else {
      const chain = this.#resolve(node.path, scope, node.type);
      chain.at(-1)!.tested = true;
      inner = { ...scope, present: new Set([...scope.present, ...chain]) };
    }
    this.#walk(node.body, inner);
    this.#walk(node.otherwise?.body ?? [], scope);
    this.#noteCloser(node, scope);
  }

  #loop(node: LoopNode, scope: Scope): void {
    const { report } = this.#directory;
    const { alias, type } = node;
    const at = this.#source.at(type ?? node.path);
    const item = elementOf(this.#read(node.path, scope), at, report);
    if (type) {
      let innermost = item;
      for (let depth = 1; depth < type.depth; depth++) innermost = elementOf(innermost, at, report);
      this.#typeElement(innermost, type, at);
    }

    const aliases = new Map(scope.aliases);
    if (alias) {
      const location = this.#source.at(alias);
      const outer = aliases.get(alias.text);
      if (outer) report(problems.shadowedAlias(location, alias.text, outer.location));
      if (item.references.push(location) === 1) item.label = alias.text;
      aliases.set(alias.text, { item, location });
    }
    this.#walk(node.body, { ...scope, aliases });
    this.#noteCloser(node, scope);
  }

  /** A name is a `.type` of the directory, else a type that a `.ts` file exports, else inferred from the body. */
  #typeElement(element: Variable, { element: written }: ListType, at: Location): void {
    const directory = this.#directory;
    if (written.kind === "scalar") return void constrain(element, written.scalar, at, directory.report);
    const { name } = written;
    const section =
      written.kind === "declared"
        ? directory.require("type", name, this.#source)
        : directory.lookUp("type", name, this.#source);
    if (section) declare(element, { kind: "named", type: checkType(section, directory).type }, at, directory.report);
    else if (written.kind === "name" && !element.opaque) this.#typeFromTypeScript(element, name, at);
  }

  #typeFromTypeScript(element: Variable, name: Word, at: Location): void {
    const { environment, report } = this.#directory;
    const paths = environment.exportersOf(name.text, "type");
    if (paths.length > 1)
      report(
        ambiguousName(
          this.#source.at(name),
          name.text,
          paths.map((path) => `the type in ${basename(path)}`),
        ),
      );
    if (paths[0]) checkImportable(paths[0], this.#source.at(name), report);
    if (paths[0]) declare(element, { kind: "imported", name: name.text, path: paths[0] }, at, report);
    else if (/^\p{Ll}/u.test(name.text))
      report(problems.badElementType(this.#source.at(name), name.text, suggestType(name.text, scalars.keys())));
  }

  #include(node: IncludeNode, { present }: Scope): void {
    const included = this.#inputOf(node);
    if (included) absorb(this.#input, included, this.#source.at(node.title), this.#directory.report, present);
  }
}
