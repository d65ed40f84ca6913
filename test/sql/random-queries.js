// Random queries in which every table and subquery has the integer columns a, b and c, so that any of them fit together.
import fc from "fast-check";

export const randomSchema = `
  CREATE TABLE t0 (a int NOT NULL, b int NOT NULL, c int);
  CREATE TABLE t1 (a int NOT NULL, b int, c int);
  CREATE TABLE t2 (a int, b int NOT NULL, c int NOT NULL);
  CREATE VIEW v AS SELECT t0.a, t2.b, coalesce(t0.c, t0.b) AS c FROM t0 LEFT JOIN t2 ON t0.a = t2.c;
`;

const small = fc.integer({ min: 0, max: 2 });
const maybe = fc.oneof(small, fc.constant("NULL"));
const rowsOf = (table, ...columns) =>
  fc
    .array(fc.tuple(...columns), { maxLength: 3 })
    .map((rows) => rows.map((row) => `INSERT INTO ${table} VALUES (${row});`).join(""));

export const randomRows = fc
  .tuple(rowsOf("t0", small, small, maybe), rowsOf("t1", small, maybe, maybe), rowsOf("t2", maybe, small, small))
  .map((inserts) => inserts.join(""));

function buildQuery(choices) {
  let [turn, aliases] = [0, 0];
  const pick = (...options) => {
    const option = options[choices[turn++ % choices.length] % options.length];
    return typeof option === "function" ? option() : option;
  };
  const column = (scope) => `${pick(...scope)}.${pick("a", "b", "c")}`;

  const value = (scope) =>
    pick(
      () => column(scope),
      () => column(scope),
      () => column(scope),
      () => `coalesce(${column(scope)}, ${pick("1", column(scope))})`,
      () => `${column(scope)} + ${column(scope)}`,
      () => `${pick("nullif", "greatest")}(${column(scope)}, ${column(scope)})`,
      () => `CASE WHEN ${condition(scope)} THEN ${column(scope)} ${pick("", "ELSE 0")} END`,
      () => `(SELECT ${pick("count(*)", "max(s.b)", "s.b")} FROM t0 s WHERE s.a = ${column(scope)} LIMIT 1)`,
      () => `(SELECT ${pick("count(*)", "min(s.b)")} FROM t0 s WHERE s.a = ${column(scope)})`,
    );

  const condition = (scope) =>
    pick(
      () => `${column(scope)} ${pick("=", "<>", "<", "IS DISTINCT FROM")} ${column(scope)}`,
      () => `${column(scope)} ${pick("IS NULL", "IS NOT NULL", "IN (0, 1)")}`,
      () => `(${column(scope)} > 0 ${pick("AND", "OR")} ${column(scope)} IS NOT NULL)`,
      () => `NOT EXISTS (SELECT FROM t1 s WHERE s.a = ${column(scope)})`,
    );

  function item(depth, tables) {
    const alias = `x${aliases++}`;
    const table = () => pick(...tables);
    return {
      text: `${depth > 0 ? pick(table, table, `(${query(depth - 1, tables)})`) : table()} ${alias}`,
      scope: [alias],
    };
  }

  function join(depth, tables, joins) {
    if (joins === 0) return item(depth, tables);
    const onLeft = pick(joins - 1, 0);
    const [left, right] = [join(depth, tables, onLeft), join(depth, tables, joins - 1 - onLeft)];
    const kind = pick("INNER", "LEFT", "LEFT", "RIGHT", "FULL");
    const scope = [...left.scope, ...right.scope];
    if (joins === 1 && pick(true, false, false)) {
      const alias = `x${aliases++}`;
      return { text: `(${left.text} ${kind} JOIN ${right.text} USING (a, b, c)) ${alias}`, scope: [alias] };
    }
    // Postgres runs a full join only on an equality.
    const equality = `${column(left.scope)} = ${column(right.scope)}`;
    const on = kind === "FULL" ? equality : pick(equality, () => condition(scope));
    return { text: `(${left.text} ${kind} JOIN ${right.text} ON ${on})`, scope };
  }

  function select(depth, tables) {
    const from = join(depth, tables, pick(0, 1, 1, 2));
    let { text, scope } = from;
    if (pick(true, false, false, false)) {
      const alias = `x${aliases++}`;
      const inner = pick(`${column(scope)} AS a, s.b, s.c`, "count(*) AS a, max(s.b) AS b, 1 AS c");
      text += ` LEFT JOIN LATERAL (SELECT ${inner} FROM t2 s WHERE s.b = ${column(scope)}) ${alias} ON true`;
      scope = [...scope, alias];
    }
    const rest = `FROM ${text} ${pick("", () => `WHERE ${condition(scope)}`)}`;
    const aggregate = () =>
      `${pick("count", "max", "min")}(${column(scope)}) ${pick("", "", `FILTER (WHERE ${column(scope)} > 0)`)}`;
    const plain = () => `SELECT ${value(scope)} AS a, ${value(scope)} AS b, ${value(scope)} AS c ${rest}`;
    const key = pick(column(scope), `coalesce(${column(scope)}, 0)`);
    const grouped = `GROUP BY ${pick(key, `ROLLUP (${key})`, `GROUPING SETS ((${key}), ())`)}`;
    return pick(
      plain,
      plain,
      () => `SELECT ${pick(...scope)}.* ${rest}`,
      () => `SELECT ${key} AS a, ${aggregate()} AS b, ${aggregate()} AS c ${rest} ${grouped}`,
      () => `SELECT ${aggregate()} AS a, ${aggregate()} AS b, 1 AS c ${rest}`,
    );
  }

  function query(depth, tables) {
    const single = () => select(depth, tables);
    if (depth === 0) return single();
    const name = `w${aliases++}`;
    return pick(
      single,
      single,
      () => `(${select(depth - 1, tables)}) ${pick("UNION", "INTERSECT", "EXCEPT")} (${select(depth - 1, tables)})`,
      () => `WITH ${name} AS (${query(depth - 1, tables)}) ${select(depth - 1, [name, name, ...tables])}`,
    );
  }

  return query(pick(1, 1, 2), ["t0", "t1", "t2", "v"]);
}

export const randomQueries = fc.noBias(fc.array(fc.nat(9999), { minLength: 211, maxLength: 211 })).map(buildQuery);
