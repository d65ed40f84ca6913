// JSON that parses, and still could not be stored and sent back as it came.
import { lostNumber, maxNesting } from "../tool/index.ts";
import { HttpError } from "./errors.ts";

function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => nestsDeeperThan(levels - 1, member));
}

/** Without the text, any number that a long integer could have become. A short one such as 6.02e23 is taken as meant. */
function perhapsRounded(value: unknown): string | undefined {
  if (typeof value === "number") {
    const isBig = Math.abs(value) > Number.MAX_SAFE_INTEGER;
    return isBig && /\d{14}|Infinity/.test(String(value)) ? String(value) : undefined;
  }
  return typeof value === "object" && value !== null
    ? Object.values(value).map(perhapsRounded).find(Boolean)
    : undefined;
}

/** Gives a client's JSON, or throws a 400. `text` is missing when a framework has done the parsing. */
export function checkedJson(value: unknown, text?: string): unknown {
  if (nestsDeeperThan(maxNesting, value)) throw new HttpError(400, `the JSON is nested more than ${maxNesting} deep`);
  const lost = text === undefined ? perhapsRounded(value) : lostNumber(text);
  if (lost) throw new HttpError(400, `the number ${lost.slice(0, 40)} cannot be kept exactly: send it as a string`);
  return value;
}
