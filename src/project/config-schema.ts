import en from "zod/v4/locales/en.js";
import * as z from "zod/mini";
import type { Source } from "../syntax/source.ts";
import { UserError } from "./errors.ts";
import { parseJson } from "./parse-json.ts";
import { withSlashes } from "./files.ts";

const folder = z.string().check(z.overwrite(withSlashes));
const paths = z.union([z.string(), z.array(z.string())]);

/** Editors show the description, from the JSON Schema that the build makes of this file. */
function setting<Schema extends z.ZodMiniType>(description: string, schema: Schema) {
  return z.optional(schema).check(z.describe(description));
}

export const settingsSchema = z.strictObject({
  $schema: setting("Where editors find this file's JSON Schema.", z.string()),
  version: setting("The format of this file.", z.literal(1)),
  sql: setting(
    "The project's Postgres schema and queries. Paths are relative to this file.",
    z.strictObject({
      schema: setting("The migrations or schema files, or their folders.", paths),
      queries: setting("The query files, or their folders.", paths),
      embedMigrations: setting("Also generate migrations_sql.ts, which holds the migrations' text.", z.boolean()),
      int8: setting("How bigint values are given. A number beyond 2^53 is an error.", z.enum(["number", "string"])),
    }),
  ),
  client: setting("Also generate a fetch client for each file's routes and served agents.", z.boolean()),
  zod: setting("Also generate a zod schema for each tool, output and type.", z.boolean()),
  ejected: setting("For each ejected runtime folder, the folder that holds the copy.", z.record(z.string(), folder)),
  skills: setting("The folders that `af skills install --dir` has written to.", z.array(folder)),
  openapi: setting(
    "What the OpenAPI document says of the API as a whole.",
    z.strictObject({
      title: setting("The API's name.", z.string()),
      version: setting("The API's version.", z.string()),
      description: setting("What the API is for.", z.string()),
      servers: setting("The URLs that serve it.", z.array(z.string())),
      securitySchemes: setting(
        "How callers authenticate, as OpenAPI security schemes by name.",
        z.record(
          z.string().check(z.regex(/^[\w.-]+$/)),
          z.looseObject({ type: z.enum(["apiKey", "http", "mutualTLS", "oauth2", "openIdConnect"]) }),
        ),
      ),
    }),
  ),
});

export type Settings = z.infer<typeof settingsSchema>;

export function parseSettings(source: Source): Settings {
  const result = settingsSchema.safeParse(parseJson(source), { error: en().localeError });
  if (!result.success) throw new UserError(`${source.path} is not a valid config:\n${z.prettifyError(result.error)}`);
  return result.data;
}
