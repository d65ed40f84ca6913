// Writes the JSON Schema that editors check agentflow.json against.
import { writeFileSync } from "node:fs";
import { tsImport } from "tsx/esm/api";
import { toJSONSchema } from "zod/mini";

export async function writeConfigSchema(path) {
  const { settingsSchema } = await tsImport("../src/project/config-schema.ts", import.meta.url);
  const schema = toJSONSchema(settingsSchema, { target: "draft-7", io: "input" });
  writeFileSync(path, `${JSON.stringify({ ...schema, title: "agentflow.json" }, null, 2)}\n`);
}
