// The small functions that prompts call. They are written into the module, so that it imports nothing.
import { block } from "./code.ts";
import type { Module } from "./module.ts";

export function requiredHelper(module: Module): string {
  return module.helper("required", "required", (name) =>
    block(`function ${name}<Value>(value: Value | null | undefined, prompt: string, variable: string): Value`, [
      "if (value !== undefined && value !== null) return value;",
      `throw new ${module.global("TypeError")}(\`prompt "\${prompt}": \${variable} is missing\`);`,
    ]),
  );
}

/** The common cases stand alone, so that engines inline it. */
export function textHelper(module: Module): string {
  return module.helper("text", "text", (name) =>
    block(`function ${name}(value: unknown, prompt: string, variable: string): string | number`, [
      `if (typeof value === "string" || ${module.global("Number")}.isFinite(value)) return value as string | number;`,
      `return ${stringifyHelper(module)}(value, prompt, variable);`,
    ]),
  );
}

function stringifyHelper(module: Module): string {
  return module.helper("stringify", "stringify", (name) =>
    block(`function ${name}(value: unknown, prompt: string, variable: string): string`, [
      'if (typeof value === "boolean" || (typeof value === "number" && value === value)) return `${value}`;',
      `const present = ${requiredHelper(module)}(value, prompt, variable) as object;`,
      `const hasText = typeof present === "bigint" || (typeof present === "object" && !${module.global("Array")}.isArray(present));`,
      "const result = hasText ? present.toString?.() : undefined;",
      'if (typeof result === "string" && !result.startsWith("[object ")) return result;',
      `throw new ${module.global("TypeError")}(\`prompt "\${prompt}": \${variable} cannot be printed as text\`);`,
    ]),
  );
}

export function truthyHelper(module: Module): string {
  return module.helper("truthy", "truthy", (name) =>
    block(`function ${name}(value: unknown): boolean`, [
      `return ${module.global("Array")}.isArray(value) ? value.length > 0 : !!value;`,
    ]),
  );
}
