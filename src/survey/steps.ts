// Boils a function down to the work it does, so that it can be judged once every file has been read.
import type { Node } from "oxc-parser";
import { closest, isFunction, nameOf, pathOf, userOf, type FunctionNode } from "./nodes.ts";
import { effectOf, endsChain, type Effect, type SqlVariables } from "./queries.ts";
import { contains, type Tree } from "./tree.ts";

/** `call` may turn out to be a query, and `check` is an `if` that leaves the function. */
export type Step =
  { is: Effect; repeats: boolean } | { is: "call"; name: string; isWork: boolean; repeats: boolean } | { is: "check" };

/** Reading the request, finding the caller and answering: what a route does by itself. */
const routine =
  /^(?:req|request|res|response|reply|c|ctx|context|next|console|log|logger|JSON|Response|NextResponse)(?:\.(?!env\.|db\.)|$)|\bauth\.|\b(?:get|require|verify|check)?auth(?:enticate\w*|orize)?$|session$|currentUser|\b(?:headers|cookies|connect|release|end|getConnection|get(?:Db|Database|Token)|create(?:Server)?Client|parseAsync|safeParseAsync)$/i;
/** What a route cannot do, and is not always awaited: pages, cookies, secrets, files and processes. */
const beyondRoute =
  /\.(?:render|html|redirect|sendFile|download|cookie|pipe|emit)$|\b(?:setCookie|fetch|spawn|bcrypt\w*|jwt\.sign|hash\w*|randomBytes)\b|Sync$/;
const collaborator = /(?:service|repo|repository|store|manager|queue)\./i;
/** `statement.bind(id).first()` runs the query that was counted where it was prepared. */
const preparedStatement = /(?:stmt|statement)\w*\.(?:bind\.)?(?:all|get|run|first)$/i;

export function stepsOf(body: FunctionNode, tree: Tree, variables: SqlVariables): Step[] {
  const nodes = tree.within(body, "CallExpression", "TaggedTemplateExpression", "IfStatement");
  // By their ends, since arguments run before the call that takes them.
  const order = (node: Node) => (node.type === "IfStatement" ? node.test.end + 0.5 : node.end);
  return nodes
    .sort((a, b) => order(a) - order(b))
    .flatMap((node): Step[] => {
      if (node.type === "IfStatement") return isCheck(node.consequent, tree) ? [{ is: "check" }] : [];
      if (!endsChain(node)) return [];
      const effect = effectOf(node, variables);
      if (effect) return [{ is: effect, repeats: isRepeated(node, body) }];
      if (node.type !== "CallExpression") return [];
      const [path, name] = [pathOf(node), nameOf(node.callee)];
      const isBeyondRoute = beyondRoute.test(path);
      if (!isBeyondRoute && (routine.test(path) || preparedStatement.test(path))) return [];
      const isAwaited = node.parent?.type === "AwaitExpression" || name === "then";
      const isWork = isBeyondRoute || isAwaited || collaborator.test(path);
      return [{ is: "call", name, isWork, repeats: isRepeated(node, body) }];
    });
}

function isCheck(branch: Node, tree: Tree): boolean {
  return tree.within(branch, "ReturnStatement", "ThrowStatement").length > 0 || tree.mentions(branch, /^status$/);
}

function isRepeated(node: Node, body: FunctionNode): boolean {
  const repeats = (above: Node): above is Node => {
    if (/^(?:For|ForOf|ForIn|While|DoWhile)Statement$/.test(above.type)) return true;
    const user = isFunction(above) ? userOf(above) : undefined;
    return user?.type === "CallExpression" && /^(?:map|forEach|flatMap)$/.test(nameOf(user.callee));
  };
  const loop = closest(node, repeats);
  return loop !== undefined && loop !== body && contains(body, loop);
}

/** The effect of a function that runs one query, once, and waits for nothing else. */
export function onlyQuery(steps: readonly Step[]): Effect | undefined {
  const [only, ...others] = workIn(steps);
  return only && only.is !== "call" && !only.repeats && others.length === 0 ? only.is : undefined;
}

/** The queries, and the calls that are more than a calculation. */
export function workIn(steps: readonly Step[]): Exclude<Step, { is: "check" }>[] {
  return steps.filter((step) => step.is !== "check").filter((step) => step.is !== "call" || step.isWork);
}
