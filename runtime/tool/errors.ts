import { brand } from "./brand.ts";

/** One thing wrong with a value. `path` leads to it from the root. */
export interface Issue {
  path: (string | number)[];
  message: string;
}

/** A tool's failure, worded for the model. The model reads the message and may try again. */
export class ToolError extends Error {
  static {
    brand(this, "ToolError");
  }
}

/** Thrown by a tool to end the whole run. */
export class FatalError extends Error {
  static {
    brand(this, "FatalError");
  }
}

/** Arguments or an answer that do not fit their schema. The message tells a model what to fix. */
export class ArgsError extends Error {
  static {
    brand(this, "ArgsError");
  }

  readonly issues: Issue[];

  constructor(heading: string, issues: Issue[]) {
    const listed = issues.map(({ path, message }) => (path.length > 0 ? `${formatPath(path)}: ${message}` : message));
    super(`${heading}: ${listed.join("; ")}`);
    this.issues = issues;
  }
}

/** A schema that a provider would refuse. */
export class SchemaError extends Error {
  static {
    brand(this, "SchemaError");
  }
}

/** `["lines", 2, "quantity"]` as `lines[2].quantity`. */
export function formatPath(path: Issue["path"]): string {
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index > 0 ? `.${step}` : step)).join("");
}
