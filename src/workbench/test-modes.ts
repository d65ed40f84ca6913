// The three ways to run a test: from its recording, into its recording, and live.
import type { Model } from "agentflow/agent";
import { recordModel, replayModel } from "agentflow/testing";
import type { Test } from "../analysis/test-model.ts";
import { relativePath } from "../project/files.ts";
import { needsModel, recordingPathOf, runTest, type TestRun } from "./run-test.ts";
import { saveRecording } from "./save-recording.ts";
import type { ToolSources } from "./toolbox.ts";
import type { Workspace } from "./workspace.ts";

export interface TestResult {
  test: Test;
  /** The model's name, for a live run. */
  model?: string;
  runs: TestRun[];
}

export type Mode =
  { kind: "replay" } | { kind: "record"; model: Model } | { kind: "live"; models: Map<string, Model>; repeat: number };

export async function* runTests(
  tests: Test[],
  workspace: Workspace,
  mode: Mode,
  defaults: ToolSources,
): AsyncGenerator<TestResult> {
  for (const test of tests) {
    const run = (getModel: () => Model) => runTest(test, workspace, getModel, defaults);
    const recording = recordingPathOf(test);
    if (mode.kind === "replay" || !needsModel(test)) {
      yield { test, runs: [await run(() => replayModel(relativePath(process.cwd(), recording)))] };
    } else if (mode.kind === "record") {
      const recorder = recordModel(mode.model);
      const recorded = await run(() => recorder);
      // One that only missed an expectation is kept, so that the expectation can be put right offline.
      if (recorded.isComplete) await saveRecording(recorder, recording);
      yield { test, runs: [recorded] };
    } else {
      for (const [name, model] of mode.models) {
        const runs: TestRun[] = [];
        while (runs.length < mode.repeat) runs.push(await run(() => model));
        yield { test, model: name, runs };
      }
    }
  }
}

export function hasPassed({ failures }: TestRun): boolean {
  return failures.length === 0;
}
