import { en } from "zod/locales";
import * as z from "zod/mini";
import type { Source } from "../syntax/source.ts";
import { UserError } from "./errors.ts";

const paths = z.union([z.string(), z.array(z.string())]);

export const settingsSchema = z.strictObject({
  $schema: z.optional(z.string()),
  /** The format of this file. */
  version: z.optional(z.literal(1)),
  sql: z.optional(
    z.strictObject({
      schema: z.optional(paths),
      queries: z.optional(paths),
      int8: z.optional(z.enum(["number", "string"])),
    }),
  ),
  /** For each ejected runtime folder, the folder that holds the copy. */
  ejected: z.optional(z.record(z.string(), z.string())),
});

export type Settings = z.infer<typeof settingsSchema>;

export function parseSettings({ path, text }: Source): Settings {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new UserError(`${path} is not valid JSON: ${(error as Error).message}`);
  }
  const result = settingsSchema.safeParse(json, { error: en().localeError });
  if (!result.success) throw new UserError(`${path} is not a valid config:\n${z.prettifyError(result.error)}`);
  return result.data;
}
