// The directives that shape a route's response.
import { basename } from "node:path";
import { ambiguousName } from "../diagnostics/catalogue/declarations.ts";
import * as problems from "../diagnostics/catalogue/routes.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import type { Command } from "../sql/model.ts";
import { directiveNamed, type Directive, type Section } from "../syntax/ast.ts";
import type { Location } from "../syntax/source.ts";
import { restOf, wordsOf } from "../syntax/words.ts";
import { isSafe, type Method } from "./address.ts";
import type { Directory } from "./directory.ts";
import { checkImportable } from "./importable.ts";
import { isIdentifier } from "./names.ts";
import type { NamedShape } from "./shape.ts";
import { checkType } from "./type.ts";

export interface RouteMap {
  /** Whether it takes the whole list (`.mapall`) and not each row. */
  isWhole: boolean;
  name: string;
  location: Location;
  /** The file that exports it. */
  path: string;
  result: NamedShape | undefined;
}

export interface RouteResponse {
  status: number;
  /** The error for a query that finds or changes no row. Undefined when there can be none. */
  empty: { status: number; message: string } | undefined;
  map: RouteMap | undefined;
  wrap: string | undefined;
  /** The Cache-Control of a success. */
  cache: string | undefined;
}

/** `command` is undefined while the query is unknown. */
export function checkResponse(
  section: Section,
  method: Method,
  command: Command | undefined,
  directory: Directory,
): RouteResponse {
  const { source } = section;
  const { report } = directory;
  const status = statusOf(section, report) ?? (command === "exec" || command === "execrows" ? 204 : 200);

  function shaping(name: string, commands: Command[]): Directive | undefined {
    const directive = directiveNamed(section, name);
    if (directive && command && (status === 204 || !commands.includes(command))) {
      report(problems.nothingToShape(source.at(directive.keyword), name, commands));
    }
    return directive;
  }
  const [map, mapAll] = [shaping("map", ["one", "many"]), shaping("mapall", ["many"])];
  if (map && mapAll) report(problems.twoMaps(source.at(mapAll.keyword), source.at(map.keyword)));
  const wrap = shaping("wrap", ["one", "many"])?.argument;
  if (wrap && !/^[\p{L}\p{M}\p{N}_-]+$/u.test(wrap.text)) report(problems.badWrap(source.at(wrap), wrap.text));

  const mapping = map ?? mapAll;
  return {
    status,
    empty: command === "one" || command === "execrows" ? emptyOf(section, report) : undefined,
    map: mapping && mapOf(mapping, section, directory),
    wrap: wrap?.text,
    cache: cacheOf(section, method, report),
  };
}

function statusOf(section: Section, report: Report): number | undefined {
  const argument = directiveNamed(section, "status")?.argument;
  if (!argument) return undefined;
  if (/^2(?!0[56])\d\d$/.test(argument.text)) return Number(argument.text);
  return void report(problems.badStatus(section.source.at(argument), argument.text));
}

function emptyOf(section: Section, report: Report): RouteResponse["empty"] {
  const argument = directiveNamed(section, "empty")?.argument;
  if (!argument) return { status: 404, message: "not found" };
  const [status] = wordsOf(argument, /^\d{3}(?=\s|$)/g);
  if (!status) return { status: 404, message: argument.text };
  const message = restOf(argument, status.end).text;
  if (!status.text.startsWith("4") || !message) report(problems.badEmpty(section.source.at(argument)));
  return { status: Number(status.text), message };
}

function mapOf(
  { name: directive, argument }: Directive,
  { source }: Section,
  directory: Directory,
): RouteMap | undefined {
  const name = wordsOf(argument)[0]!;
  const location = source.at(name);
  const rest = restOf(argument, name.end);
  const [typeName] = wordsOf(rest, /(?<=^type\(\s*)[^\s()]+(?=\s*\)$)/g);
  if (!isIdentifier(name.text) || name.text === "default" || (rest.text && !typeName)) {
    return void directory.report(problems.badMap(source.at(argument), directive));
  }
  const type = typeName && directory.require("type", typeName, source);
  const result = type && ({ kind: "named", type: checkType(type, directory).type } as const);

  const paths = directory.environment.exportersOf(name.text, "value");
  if (!paths[0]) return void directory.report(problems.unknownFunction(location, name.text));
  checkImportable(paths[0], location, directory.report);
  const meanings = paths.map((path) => `the export of ${basename(path)}`);
  if (paths.length > 1) directory.report(ambiguousName(location, name.text, meanings));
  return { isWhole: directive === "mapall", name: name.text, location, path: paths[0], result };
}

const unitSeconds: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const yearSeconds = 365 * 86_400;

function cacheOf(section: Section, method: Method, report: Report): string | undefined {
  const directive = directiveNamed(section, "cache");
  if (!directive) return undefined;
  if (!isSafe(method)) return void report(problems.uncacheable(section.source.at(directive.keyword), method));
  const { text } = directive.argument;
  const at = section.source.at(directive.argument);
  const isPublic = directiveNamed(section, "public") !== undefined;

  if (/^[a-z][ -~]*$/i.test(text)) {
    if (isPublic) return text;
    const isShared = /\b(?:public|s-maxage)\b/i.test(text);
    if (isShared) report(problems.sharedCache(at));
    // A shared cache may keep whatever does not forbid it, and many ignore Vary.
    return isShared || /\b(?:private|no-store)\b(?!=)/i.test(text) ? text : `private, ${text}`;
  }
  const seconds = secondsOf(text);
  if (!Number.isInteger(seconds) || seconds > yearSeconds) return void report(problems.badCache(at, text));
  return `${isPublic ? "public" : "private"}, max-age=${seconds}`;
}

/** `1h30m` as 5400, and NaN for what is not a duration. */
function secondsOf(text: string): number {
  const terms = [...text.matchAll(/(\d+(?:\.\d+)?)([smhd])/gy)];
  if (terms.map(([term]) => term).join("") !== text) return NaN;
  const seconds = terms.reduce((sum, [, amount, unit]) => sum + Number(amount) * unitSeconds[unit!]!, 0);
  return Number(seconds.toFixed(6));
}
