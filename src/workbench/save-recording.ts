import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { RecordingModel } from "agentflow/testing";
import { writeAtomically } from "../project/files.ts";
import { formatterFor } from "../project/prettier.ts";

/** A recording is committed, so it must pass the project's `prettier --check` as generated code does. */
export async function saveRecording(recorder: RecordingModel, path: string): Promise<void> {
  recorder.save(path);
  const format = formatterFor(dirname(path));
  if (format) writeAtomically(path, await format(readFileSync(path, "utf8"), path));
}
