// The parts of Standard Schema and Standard JSON Schema (https://standardschema.dev) that agentflow reads and provides.

export interface StandardIssue {
  readonly message: string;
  readonly path?: ReadonlyArray<PropertyKey | { readonly key: PropertyKey }> | undefined;
}

export type StandardResult<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: ReadonlyArray<StandardIssue> };

interface StandardProps<Input, Output> {
  readonly version: 1;
  readonly vendor: string;
  readonly validate: (value: unknown) => StandardResult<Output> | Promise<StandardResult<Output>>;
  readonly types?: { readonly input: Input; readonly output: Output } | undefined;
}

interface JsonSchemaConverter {
  readonly input: (options: { readonly target: string }) => Record<string, unknown>;
  readonly output: (options: { readonly target: string }) => Record<string, unknown>;
}

/** A validator from any library that follows the standard, such as zod, arktype or valibot. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": StandardProps<unknown, Output> & { readonly jsonSchema?: JsonSchemaConverter };
}

/** A validator that can also describe itself as JSON Schema. */
export interface StandardJsonSchema<Output> {
  readonly "~standard": StandardProps<Output, Output> & { readonly jsonSchema: JsonSchemaConverter };
}
