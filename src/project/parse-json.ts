import type { Source } from "../syntax/source.ts";
import { UserError } from "./errors.ts";

/** Parses a user's JSON. The error counts lines and columns, where Node 20 gives only an offset. */
export function parseJson(source: Source): unknown {
  try {
    return JSON.parse(source.text);
  } catch (error) {
    const problem = (error as Error).message.replace(/(?: in JSON)? at position (\d+).*/, (_, offset) => {
      const { line, character } = source.position(Number(offset));
      return ` at line ${line + 1}, column ${character + 1}`;
    });
    throw new UserError(`${source.path} is not valid JSON: ${problem}`);
  }
}
