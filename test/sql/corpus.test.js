// sqlc's own examples and end-to-end cases, in the JSON file that SQLC_CORPUS names.
import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { generate } from "../support/project.js";
import { reviewed } from "./corpus-differences.js";

const path = process.env.SQLC_CORPUS;

describe.runIf(path)("sqlc's corpus", () => {
  let cases, project;
  beforeAll(async () => {
    cases = JSON.parse(readFileSync(path, "utf8"));
    const sql = cases.map((_, index) => ({
      engine: "postgresql",
      schema: `schemas/${index}.sql`,
      queries: `queries/${index}.sql`,
    }));
    const files = cases.flatMap(({ schema, queries }, index) => [
      [sql[index].schema, schema],
      [sql[index].queries, queries],
    ]);
    project = await generate({ "sqlc.json": { version: "2", sql }, ...Object.fromEntries(files) });
  }, 600_000);

  test("every case generates code that passes tsc", async () => {
    expect(await project.tsc()).toMatchObject({ code: 0, output: "" });
  });

  test("nullability differs from sqlc's only where that was reviewed", () => {
    const differences = cases.flatMap(({ name, expected }, index) =>
      expected.flatMap((query) => {
        const generated = project.read(`queries/${index}_sql.ts`);
        const statement = generated.split(`name: "${query.name}",`)[1].split("\n});")[0];
        const listed = statement.split("columns: [")[1] ?? "";
        const columns = Array.from(listed.matchAll(/\["([^"]*)", (nullable)?/g));
        return (/one|many/.test(query.cmd) ? query.columns : []).flatMap(({ nullable }, position) => {
          const [, column, isNullable] = columns[position];
          if (nullable === null || nullable === Boolean(isNullable)) return [];
          return `${name.replace("endtoend/", "")} ${query.name}.${column}${isNullable ? "?" : ""}`;
        });
      }),
    );
    expect(differences.sort()).toEqual(Object.values(reviewed).flat().sort());
  });
});
