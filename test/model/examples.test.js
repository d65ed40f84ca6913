import { expect, test } from "vitest";
import { repository, run } from "../support/project.js";

test.each([
  ["batch", "100 tickets done, 21 of them by the spare model\nacme: 2940 tokens\nglobex: 1260 tokens\n"],
  ["sessions", "Your refund is on its way.\nYou are welcome.\nThe oldest message kept: Order A-1 came broken.\n"],
  ["tracing", "invoke_agent support\n  chat scripted\n  execute_tool opening_hours\n  chat scripted\n"],
])("the %s example runs", async (name, printed) => {
  const { output } = await run(process.execPath, ["--import", "tsx", `examples/${name}/main.ts`], { cwd: repository });
  expect(output).toContain(printed);
});
