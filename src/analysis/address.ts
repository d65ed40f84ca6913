// The method and path of a `.route` or a `.serve`.
import { conflict, literalsOf } from "../../runtime/http/router.ts";
import { inheritedName } from "../diagnostics/catalogue/fields.ts";
import * as problems from "../diagnostics/catalogue/routes.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import { directiveNamed, type Section, type SyntaxFile } from "../syntax/ast.ts";
import type { Location, Source, Word } from "../syntax/source.ts";
import { wordAt, wordsOf } from "../syntax/words.ts";
import { entry, type Directory } from "./directory.ts";
import type { CheckedFile } from "./model.ts";
import { isInherited } from "./names.ts";
import { argumentKey } from "./query-link.ts";

export const routeMethods = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] as const;
export const serveMethods = ["POST", "PUT"] as const;

export type Method = (typeof routeMethods)[number];

export interface Address {
  method: Method;
  path: string;
  /** The names between braces. */
  parameters: Word[];
  location: Location;
}

export const isSafe = (method: Method) => method === "GET" || method === "HEAD";

export const showAddress = ({ method, path }: Address) => `${method} ${path}`;

/** Where a route or an agent is served. Undefined if it is not, or if the address has errors. */
export function addressOf(section: Section, directory: Directory): Address | undefined {
  if (section.kind === "agent" && !directiveNamed(section, "serve")) return undefined;
  const address = readAddress(section, directory.report);
  if (!address) return undefined;
  const all = directory.once(addressOf, () => directory.files.flatMap(claimsOf));
  const own = all.find(
    ({ address: { location } }) => location.source === section.source && location.start === address.location.start,
  )!;
  reportRival(own, all, directory.report);
  return address;
}

/** An address, ready to be compared with others. */
interface Claim {
  address: Address;
  literals: ReturnType<typeof literalsOf>;
}

const claimOf = (address: Address): Claim => ({ address, literals: literalsOf(address.path) });

/** Kept, since an editor compares a file's addresses with those of its unchanged siblings at each keystroke. */
const claims = new WeakMap<SyntaxFile, Claim[]>();

function claimsOf(file: SyntaxFile): Claim[] {
  return entry(claims, file, () =>
    file.sections.flatMap((section) => readAddress(section, () => {}) ?? []).map(claimOf),
  );
}

/** Of two addresses that conflict, the later is at fault. */
function reportRival(own: Claim, all: Claim[], report: Report): void {
  const { address, literals } = own;
  const first = all.find(
    (other) =>
      other === own ||
      (other.address.method === address.method &&
        other.literals.length === literals.length &&
        conflict(other.literals, literals)),
  )!;
  if (first === own) return;
  report(
    problems.conflictingRoutes(
      address.location,
      showAddress(address),
      showAddress(first.address),
      first.address.location,
    ),
  );
}

export function reportConflicts(addresses: Iterable<Address>, report: Report): void {
  const all = Array.from(addresses, claimOf);
  for (const claim of all) reportRival(claim, all, report);
}

export function addressesIn({ declarations }: CheckedFile): Address[] {
  return declarations.flatMap((declaration) => {
    if (declaration.kind === "route") return declaration.address;
    return (declaration.kind === "agent" && declaration.serve) || [];
  });
}

function readAddress(section: Section, report: Report): Address | undefined {
  const { source } = section;
  const isRoute = section.kind === "route";
  const whole = isRoute ? section.name : directiveNamed(section, "serve")?.argument;
  if (!whole?.text) return undefined;
  const words = wordsOf(whole);
  if (words.length !== (isRoute ? 3 : 2))
    return void report((isRoute ? problems.badRoute : problems.badServe)(source.at(whole)));

  const [word, path] = words as [Word, Word];
  const known: readonly Method[] = isRoute ? routeMethods : serveMethods;
  const method = known.find((candidate) => candidate === word.text);
  if (!method) report(problems.badMethod(source.at(word), word.text, known, closest(word.text, known)));
  const parameters = readPath(path, source, report);
  const location = source.at({ start: word.start, end: path.end });
  return method && parameters && { method, path: path.text, parameters, location };
}

const parameterName = /^[A-Za-z_][\w-]*$/;
const literalSegment = /^(?!\.\.?$|:)[\p{L}\p{M}\p{N}\-._~!$&'()+,;=:@]+$/u;

/** A path's parameters, or undefined if it has errors. */
function readPath(path: Word, source: Source, report: Report): Word[] | undefined {
  if (!path.text.startsWith("/")) return void report(problems.relativePath(source.at(path), path.text));
  const parameters = new Map<string, Word>();
  for (const segment of wordsOf(path, /(?<=\/)[^/]*/g)) {
    const { text } = segment;
    const name = wordAt(segment.start + 1, text.slice(1, -1));
    if (text === `{${name.text}}` && parameterName.test(name.text)) {
      const first = parameters.get(argumentKey(name.text));
      if (first) return void report(problems.repeatedParameter(source.at(name), name.text, source.at(first)));
      if (isInherited(name.text)) return void report(inheritedName(source.at(name), name.text));
      parameters.set(argumentKey(name.text), name);
    } else if (!literalSegment.test(text) && segment.start !== path.end) {
      // As Express and Next.js write a parameter.
      const meant = /^(?::|\[|<)([\w-]+)[\]>]?$/.exec(text)?.[1];
      return void report(problems.badSegment(source.at(segment), text, meant && `{${meant}}`));
    }
  }
  return [...parameters.values()];
}
