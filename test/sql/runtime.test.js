import fc from "fast-check";
import { expect, test } from "vitest";
import * as sql from "agentflow/sql";
import { onEachDatabase } from "../support/postgres.js";

const schema = `
  CREATE TYPE mood AS ENUM ('sad', 'so so');
  CREATE TYPE visit AS (place text, at timestamptz, tags text[]);
  CREATE TABLE items (id int PRIMARY KEY, size int CHECK (size > 0));
`;

const echo = (type, codec) =>
  sql.one({ name: "Echo", text: `SELECT $1::${type}`, params: [["value", codec]], columns: [["value", codec]] });

const visit = sql.composite([
  ["place", sql.nullable(sql.text)],
  ["at", sql.nullable(sql.timestamptz)],
  ["tags", sql.nullable(sql.array(sql.text))],
]);

const roundTrips = [
  ["int8", sql.int8, [0, -Number.MAX_SAFE_INTEGER]],
  ["int8", sql.int8String, ["9223372036854775807"]],
  ["float8", sql.float, [0.1, 1e300]],
  ["numeric", sql.numeric, ["12345678901234567890.1230"]],
  ["bool", sql.bool, [true, false]],
  ["text", sql.text, ["", "NULL", "é😀\n", "\uFEFFmarked"]],
  ["bytea", sql.bytea, ["", "AP+A"]],
  ["jsonb", sql.json, [[], {}, "hi", null, { a: [1e300, 2 ** 60, 0.1 + 0.2, '\\" 9007199254740993'] }]],
  ["date", sql.date, ["2030-01-31", "0044-03-15", "-000043-03-15", "+012030-01-01", "infinity"]],
  ["timestamp", sql.timestamp, ["2030-01-31T23:30:00.000001", "0000-01-01T00:00:00"]],
  [
    "timestamptz",
    sql.timestamptz,
    ["2030-01-31T23:30:00.123456Z", "1890-01-01T00:00:00Z", "0044-03-15T00:00:00Z", "-000043-03-15T12:00:00Z"],
  ],
  ["tstzrange", sql.tstzrange, ["[2030-01-31T23:30:00Z,)", "empty"]],
  ["mood[]", sql.array(sql.text), [[], ["so so", "sad"]]],
  ["numeric[]", sql.array(sql.numeric), [["0.10"]]],
  ["jsonb[]", sql.array(sql.json), [[[1], { a: '"' }]]],
  ["box[]", sql.array(sql.text, { delimiter: ";" }), [["(1,1),(0,0)", "(2,2),(0,0)"]]],
  [
    "text[]",
    sql.array(sql.nullable(sql.text), { dimensions: 2 }),
    [
      [
        ["}", null],
        ["NULL", "{"],
      ],
    ],
  ],
  [
    "visit",
    visit,
    [
      { place: null, at: null, tags: null },
      { place: "{", at: "2030-01-31T23:30:00Z", tags: ["a"] },
    ],
  ],
];

const insert = sql.execRows({
  name: "Insert",
  text: "INSERT INTO items VALUES ($1, $2)",
  params: [
    ["id", sql.int4],
    ["size", sql.nullable(sql.int4)],
  ],
});

await onEachDatabase(
  (database) => {
    const idsFrom = async (first) => {
      const text = "SELECT id FROM items WHERE id BETWEEN $1 AND $1 + 9 ORDER BY id";
      return (await sql.runSql(database.db, text, [String(first)])).rows.flat().map(Number);
    };

    test.each(["UTC", "Asia/Kathmandu", "America/St_Johns"])("values round-trip in the time zone %s", (timezone) =>
      sql.transaction(database.db, async (tx) => {
        await sql.setLocal(tx, { timezone });
        for (const [type, codec, values] of roundTrips) {
          for (const value of values) expect.soft(await echo(type, codec)(tx, { value }), type).toEqual({ value });
        }
      }),
    );

    test("any text survives inside arrays and composites", () => {
      const text = fc.string({ unit: fc.constantFrom(...'"\\{}(), a', "NULL") });
      const visits = fc.array(fc.record({ place: fc.option(text), at: fc.constant(null), tags: fc.array(text) }));
      const query = echo("visit[]", sql.array(visit));
      const property = fc.asyncProperty(visits, async (value) => {
        expect(await query(database.db, { value })).toEqual({ value });
      });
      return fc.assert(property, { seed: 1, numRuns: 60 });
    });

    test("an offset is applied, also for a timestamp without a time zone", async () => {
      const value = "2030-01-01T01:00:00.5+05:45";
      expect(await echo("timestamp", sql.timestamp)(database.db, { value })).toEqual({
        value: "2029-12-31T19:15:00.5",
      });
    });

    test.each([
      ["uuid", sql.uuid, "nope", "expected a UUID"],
      ["int4", sql.int4, 2 ** 31, "expected an integer from -2147483648 to 2147483647"],
      ["text", sql.text, "a\0", "must not contain a NUL character"],
      ["text", sql.text, undefined, "is required"],
      ["date", sql.date, "2030-02-30", "expected a date such as 2030-01-31"],
      ["timestamptz", sql.timestamptz, "2030-01-31T09:30:00", expect.stringContaining("with its offset")],
      ["timestamp", sql.timestamp, "2030-01-31T09:30:00+99:00", expect.stringContaining("expected a date and time")],
      ["numeric", sql.numeric, "NaN", expect.stringContaining("expected a decimal number")],
      ["numeric", sql.numeric, "Infinity", expect.stringContaining("expected a decimal number")],
      ["inet", sql.text, "nope", "is not a valid value"],
      ["jsonb", sql.json, "\0", "is not a valid value"],
    ])("a bad %s names its argument", async (type, codec, value, message) => {
      const error = await echo(type, codec)(database.db, { value }).catch((error) => error);
      expect(sql.classifyError(error)).toEqual({ kind: "invalid", field: "value", message });
    });

    test.each([
      ["9007199254740993::int8", sql.int8, "does not fit"],
      ["to_json(ARRAY[-9007199254740993])", sql.json, "does not fit"],
      ["'[1e999]'::json", sql.json, "does not fit"],
      ["'NaN'::float8", sql.float, "no JSON form"],
      ["NULL", sql.text, "found NULL"],
      ["ARRAY[[1]]", sql.array(sql.int4), "dimensions"],
      ["1, 2", sql.int4, "expected 1 columns"],
    ])("the result %s is an error, not a wrong value", async (expression, codec, message) => {
      const query = sql.one({ name: "Odd", text: `SELECT ${expression}`, columns: [["value", codec]] });
      await expect(query(database.db)).rejects.toThrow(message);
    });

    test("constraint violations are classified without their details", async () => {
      const failure = (args) => insert(database.db, args).catch(sql.classifyError);
      expect(await insert(database.db, { id: 1 })).toBe(1);
      expect(await failure({ id: 1 })).toEqual({ kind: "conflict", message: "it already exists" });
      expect(await failure({ id: 2, size: 0 })).toEqual({ kind: "invalid", message: "a value is not allowed" });
    });

    test.each([
      ["SELECT now() AT TIME ZONE $1::text", "Mars"],
      ["SELECT substr('abc', 1, $1::int)", "-1"],
      ["SELECT int4range($1, 1)", "2"],
      ["SELECT to_tsquery($1)", "two words"],
      ["SELECT to_tsquery($1)", "one &"],
      ["SELECT to_tsquery($1)", "(one"],
      ["SELECT to_tsquery($1)", "'one"],
      ["SELECT array_fill(0, ARRAY[$1::int])", "2000000000"],
      ["INSERT INTO items SELECT unnest($1::int[]) ON CONFLICT (id) DO UPDATE SET size = 1", "{2,2}"],
    ])("%s blames the value %s, and not the server", async (text, value) => {
      expect(await sql.runSql(database.db, text, [value]).catch(sql.classifyError)).toMatchObject({ kind: "invalid" });
    });

    test("a nested transaction rolls back alone", async () => {
      await sql.transaction(database.db, async (tx) => {
        const failing = sql.transaction(tx, async (inner) => {
          await insert(inner, { id: 11 });
          await insert(inner, { id: 11 });
        });
        await Promise.all([expect(failing).rejects.toThrow("duplicate"), insert(tx, { id: 10 })]);
      });
      expect(await idsFrom(10)).toEqual([10]);
    });

    test("a transaction that swallowed a failure does not pass as committed", async () => {
      const swallowing = sql.transaction(database.db, async (tx) => {
        await insert(tx, { id: 20 });
        await insert(tx, { id: 20 }).catch(() => {});
      });
      await expect(swallowing).rejects.toThrow();
      expect(await idsFrom(20)).toEqual([]);
    });

    test("a transaction cannot be used after it ends", async () => {
      const leaked = await sql.transaction(database.db, async (tx) => tx);
      await expect(insert(leaked, { id: 30 })).rejects.toThrow("the transaction has ended");
    });

    test("untyped SQL takes only text, and the connection survives anything else", async () => {
      const select = (value) => sql.runSql(database.db, "SELECT $1::text", [value]);
      for (const value of [1, new Date(), undefined])
        await expect(select(value)).rejects.toThrow("$1 must be a string");
      expect((await select("1")).rows).toEqual([["1"]]);
    });

    test("named statements give the same results", async () => {
      const db = sql.namedStatements(database.db);
      for (const value of [1, 2]) expect(await echo("int4", sql.int4)(db, { value })).toEqual({ value });
      expect(await sql.runSql(db, "SELECT 1; SELECT 2")).toEqual({ rows: [["2"]], rowCount: 1 });
    });
  },
  { schema },
);
