// The functions that wrap one query, generated or hand-written, through which handlers often reach the database.
import { functionTypes, nameOf, ownName } from "./nodes.ts";
import { effectOfSql, type Effect, type SqlVariables } from "./queries.ts";
import { onlyQuery, stepsOf, workIn, type Step } from "./steps.ts";
import type { Tree } from "./tree.ts";

/** Calls are matched by name alone, which is safe for `getTodo` and not for `get`. */
const distinctiveName = /^[a-z]+[A-Z_]/;

/** `other` is a function that does more than one query, or a name with two meanings. */
type Meaning = Effect | "nothing" | "other";

export class QueryFunctions {
  readonly #byName = new Map<string, Meaning>();

  addFrom(tree: Tree, variables: SqlVariables): void {
    for (const node of tree.all(...functionTypes)) {
      const name = ownName(node);
      if (!distinctiveName.test(name)) continue;
      const steps = stepsOf(node, tree, variables);
      this.#add(name, workIn(steps).length === 0 ? "nothing" : (onlyQuery(steps) ?? "other"));
    }
  }

  /** af writes a query function as a constant that is made from its SQL. */
  addConstantsFrom(tree: Tree): void {
    for (const declarator of tree.all("VariableDeclarator")) {
      const effect = tree.within(declarator, "ObjectExpression").map(effectOfSql).find(Boolean);
      if (effect) this.#add(nameOf(declarator.id), effect);
    }
  }

  #add(name: string, effect: Meaning): void {
    this.#byName.set(name, (this.#byName.get(name) ?? effect) === effect ? effect : "other");
  }

  /** The steps, with each call of a known function replaced by what it does. */
  resolve(steps: readonly Step[]): Step[] {
    return steps.map((step) => {
      const effect = step.is === "call" && this.#byName.get(step.name);
      if (!effect || effect === "nothing") return step;
      return effect === "other" ? { ...step, isWork: true } : { is: effect, repeats: step.repeats };
    });
  }
}
