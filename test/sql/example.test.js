import { expect, test } from "vitest";
import { repository, run } from "../support/project.js";

test("the sql example runs offline", async () => {
  const { code, output } = await run(process.execPath, ["--import", "tsx", "examples/sql/main.ts"], {
    cwd: repository,
  });
  expect(output).toContain('search_todos: [{"id":1,"title":"Water the plants","done":false}]');
  expect(output).toContain("finish_todo: no todo of yours has that id");
  expect(output).toContain("ada has done 1 of 1\nbob has done 0 of 1");
  expect(code).toBe(0);
});
