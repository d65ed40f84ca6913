import { createHash } from "node:crypto";
import type { SqlFile } from "./model.ts";
import { expectsSupabase } from "./supabase.ts";

/** Changes whenever the schema may have, and not when the project moves. */
export function schemaKey(files: SqlFile[]): string {
  const hash = createHash("sha256").update(String(expectsSupabase(files)));
  for (const { text } of files) hash.update(`\0${text.length}\0`).update(text);
  return hash.digest("hex");
}
