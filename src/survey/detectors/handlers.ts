import type { Node } from "oxc-parser";
import {
  functionTypes,
  isCall,
  nameOf,
  ownName,
  propertiesOf,
  stringOf,
  unwrap,
  userOf,
  type FunctionNode,
} from "../nodes.ts";
import type { Kind } from "../site.ts";
import { onlyQuery, workIn, type Step } from "../steps.ts";
import { contains, type Tree } from "../tree.ts";

const method = /^(?:get|post|put|patch|delete|all)$/;
const nextRouteFile = /(?:^|\/)route\.\w+$/;

export interface Handler {
  name: string;
  node: FunctionNode;
}

/** The functions that answer HTTP requests, in Express, Fastify, Hono and Next.js. */
export function findHandlers(tree: Tree): Handler[] {
  const handlers: Handler[] = [];
  for (const node of tree.all(...functionTypes).sort((a, b) => a.start - b.start)) {
    const outer = handlers.at(-1);
    if (outer && contains(outer.node, node)) continue;
    const name = routeOf(node, tree) ?? controllerName(node, tree);
    if (name !== undefined) handlers.push({ name, node });
  }
  return handlers;
}

export function kindOfHandler(steps: readonly Step[]): Kind | undefined {
  if (onlyQuery(steps)) return "single-query";
  const [read, write, ...others] = workIn(steps);
  if (read?.is !== "read" || write?.is !== "write" || read.repeats || write.repeats || others.length > 0)
    return undefined;
  const between = steps.slice(steps.indexOf(read), steps.indexOf(write));
  return between.some(({ is }) => is === "check") ? "read-check-write" : undefined;
}

/** `GET /todos`, for a function that is registered where it is written, perhaps inside `asyncHandler(…)`. */
function routeOf(node: Node, tree: Tree): string | undefined {
  const name = ownName(node);
  if (nextRouteFile.test(tree.file) && name === name.toUpperCase() && method.test(name.toLowerCase())) return name;
  const user = userOf(node);
  if (name === "handler" && user?.type === "Property") {
    const options = propertiesOf(userOf(user));
    const url = stringOf(options.get("url"));
    return url && `${stringOf(options.get("method")) ?? "ALL"} ${url}`;
  }
  if (!isCall(user) || !user.arguments.some((argument) => unwrap(argument) === node)) return undefined;
  const [verb, path] = [nameOf(user.callee), stringOf(user.arguments[0])];
  if (!method.test(verb) || !path?.startsWith("/")) return routeOf(user, tree);
  // The arguments before the last are middleware.
  return unwrap(user.arguments.at(-1)!) === node ? `${verb.toUpperCase()} ${path}` : undefined;
}

/** A handler that is registered somewhere else is known by its parameters, and by answering. */
function controllerName(node: FunctionNode, tree: Tree): string | undefined {
  const parameters = node.params.map(nameOf).join();
  const isHandler = /^_?req(?:uest)?,(?:res|response|reply)(?:,_?next)?$|^c$/.test(parameters);
  if (!isHandler) return undefined;
  const calls = tree.within(node, "CallExpression").map(({ callee }) => tree.text(callee));
  const isMiddleware = tree.within(node, "CallExpression").some((call) => tree.text(call) === "next()");
  const answers = calls.some((callee) =>
    /^(?:res|response|reply|c)\s*\.(?:json|send|status|code|text|end)/.test(callee),
  );
  return answers && !isMiddleware ? ownName(node) : undefined;
}
