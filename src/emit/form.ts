import { leadsToOptional, type Field, type Shape } from "../analysis/shape.ts";

/**
 * What an optional field becomes.
 * - `args`: it may be left out. With a default, it is always there once decoded.
 * - `output`: it is always there and may be null, as strict structured outputs demand.
 * - `input`: it may be left out or null, so values of both other forms fit.
 */
export type Form = "args" | "output" | "input";

/** A field with its optionality spelled out for one form. */
export function inForm(field: Field, form: Form): Field {
  if (!field.optional || form === "args") return field;
  const shape: Shape = field.shape.kind === "nullable" ? field.shape : { kind: "nullable", inner: field.shape };
  return { ...field, shape, optional: form === "input", default: undefined };
}

export function differsByForm(shape: Shape): boolean {
  return leadsToOptional(shape);
}
