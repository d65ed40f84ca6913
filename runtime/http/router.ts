import { invalidRequest } from "./errors.ts";
import type { PathParams } from "./exchange.ts";

export interface Pattern {
  method: string;
  path: string;
}

/** Null stands for a `{parameter}`. */
type Literals = (string | null)[];

interface Entry<Target> {
  target: Target;
  literals: Literals;
  parameters: [name: string, index: number][];
}

const parameterName = (segment: string) => /^\{(.+)\}$/.exec(segment)?.[1];

export function literalsOf(path: string): Literals {
  return path.split("/").map((segment) => (parameterName(segment) ? null : (decode(segment) ?? segment)));
}

function decode(segment: string): string | undefined {
  try {
    return segment.includes("%") ? decodeURIComponent(segment) : segment;
  } catch {
    return undefined;
  }
}

/** Whether some request fits both paths, which are of one length, and neither is more specific than the other. */
export function conflict(left: Literals, right: Literals): boolean {
  const agree = (literal: string | null, index: number) =>
    literal === null || right[index] === null ? literal !== "" && right[index] !== "" : literal === right[index];
  const isNarrower = (one: Literals, other: Literals) => one.some((literal, index) => literal && !other[index]);
  return left.every(agree) && isNarrower(left, right) === isNarrower(right, left);
}

export class Router<Target extends Pattern> {
  /** By their number of segments, and those with fewer parameters first. */
  readonly #entries: Entry<Target>[][] = [];

  /** Adds a target, or else gives the one that it conflicts with. */
  add(target: Target): Target | undefined {
    const literals = literalsOf(target.path);
    const peers = (this.#entries[literals.length] ??= []);
    const rival = peers.find((peer) => peer.target.method === target.method && conflict(peer.literals, literals));
    if (rival) return rival.target;
    const parameters = target.path.split("/").flatMap((segment, index): Entry<Target>["parameters"] => {
      const name = parameterName(segment);
      return name ? [[name, index]] : [];
    });
    const place = peers.findLastIndex((peer) => peer.parameters.length <= parameters.length) + 1;
    peers.splice(place, 0, { target, literals, parameters });
    return undefined;
  }

  /** What serves a URL's path, whatever the method, the most specific first. */
  match(url: string): Match<Target>[] {
    const queryStart = url.indexOf("?");
    const segments = (queryStart < 0 ? url : url.slice(0, queryStart)).split("/").map(decode);
    const fits = (literal: string | null, index: number) =>
      literal === null ? segments[index] !== "" : segments[index] === literal;
    return (this.#entries[segments.length] ?? [])
      .filter(({ literals }) => literals.every(fits))
      .map(({ target, parameters }) => ({ target, params: () => paramsOf(parameters, segments) }));
  }
}

export interface Match<Target> {
  target: Target;
  /** Throws a 400 when one is not valid percent-encoding. */
  params(): PathParams;
}

function paramsOf(parameters: Entry<unknown>["parameters"], segments: (string | undefined)[]): PathParams {
  const params: PathParams = {};
  for (const [name, index] of parameters) {
    const value = segments[index];
    if (value === undefined) throw invalidRequest([{ path: [name], message: "is not valid percent-encoded UTF-8" }]);
    params[name] = value;
  }
  return params;
}

export function matchMethod<Target extends Pattern>(
  matches: Match<Target>[],
  method: string,
): Match<Target> | undefined {
  const exact = matches.find(({ target }) => target.method === method);
  return exact ?? (method === "HEAD" ? matchMethod(matches, "GET") : undefined);
}
