import { expect, test } from "vitest";
import { repository, run } from "../support/project.js";

test.each([
  ["quick-start", ["network partition", "A bank chooses"]],
  ["tools", ["there is no order A1", "refund_order waits for approval", "refunded $40, approved by the manager"]],
  ["streaming", ["[calling forecast]\nExpect rain", "[starting again: list at least two", "so far: rain coat, boots"]],
  ["custom-model", ["echo: Hello there (3 tokens)", '"by "']],
])("the %s example runs offline", async (name, lines) => {
  const { code, output } = await run(process.execPath, ["--import", "tsx", `examples/${name}/main.ts`], {
    cwd: repository,
  });
  for (const line of ["runs offline", ...lines]) expect(output).toContain(line);
  expect(code).toBe(0);
});
