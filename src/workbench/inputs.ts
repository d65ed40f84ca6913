// Values that come from a command line or a form, checked as a test's are.
import { jsonOrText } from "agentflow/tool";
import { membersOf, misfitsOf, place, type JsonObject } from "../analysis/fit.ts";
import type { Shape } from "../analysis/shape.ts";
import { quote } from "../diagnostics/words.ts";
import { UserError } from "../project/errors.ts";
import { Source } from "../syntax/source.ts";

export function splitAssignment(assignment: string): [name: string, text: string] {
  const [, name, text] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (name === undefined) throw new UserError(`${quote(assignment)} is not of the form name=value`);
  return [name, text!];
}

/** The object that `name=value` words add up to. A value is JSON, unless it is not or its field holds text. */
export function assigned(
  assignments: readonly string[],
  shape: Shape,
  stepsOf: (name: string) => string[],
): JsonObject {
  const object: JsonObject = {};
  for (const [name, text] of assignments.map(splitAssignment)) {
    let own: Shape | undefined = shape;
    for (const step of stepsOf(name)) own = own && membersOf(own)?.find((field) => field.name === step)?.shape;
    const value = own?.kind === "string" || own?.kind === "enum" ? text : jsonOrText(text);
    if (!place(object, stepsOf(name), value)) throw new UserError(`${quote(name)} is given twice`);
  }
  return object;
}

/** Throws with everything that keeps `input` from filling a prompt. */
export function requireFit(input: JsonObject, shape: Shape): void {
  const nowhere = new Source("", "").at({ start: 0, end: 0 });
  const problems = misfitsOf(input, shape, ["input"]).map((misfit) => {
    const { message, hint, fix } = misfit.at(nowhere);
    return fix === undefined ? message : `${message}. ${hint}`;
  });
  if (problems.length > 0) throw new UserError(problems.join("\n    "));
}
