// Random declarations, each with an arbitrary of values that mostly fit it.
import fc from "fast-check";

const pick = (...values) => fc.constantFrom(...values);
const leaf = (type, ...values) => ({ type, values: pick(...values) });

const leaves = [
  leaf("string", "", "a", "😀"),
  leaf("string(2..3)", "a", "ab", "😀", "😀😀😀", "abcd", "a😀"),
  leaf("string(..1)", "", "😀", "ab"),
  leaf("string(/^[a-c)]{1,2}$/)", "a", "b)", "abc", "d"),
  leaf("string(email)", "a@b.co", "a.b+c@d-e.f", "a@b", "a..b@c.d", "a@-b.c", "a b@c.d", "a@b@c.d"),
  leaf("string(uuid)", "123e4567-e89b-12d3-A456-426614174000", "123e4567e89b12d3a456426614174000", "x"),
  leaf(
    "string(uri)",
    "https://a.b/c?d=%20#e",
    "mailto:a@b.c",
    "http://[::1]:80/",
    "/relative",
    "http://a b",
    "a:%zz",
    "a:b#c#d",
  ),
  leaf("string(date)", "2028-02-29", "2027-02-29", "2027-13-01", "2027-04-31", "2027-1-1", "2027-01-00"),
  leaf(
    "string(datetime)",
    "2027-01-02T03:04:05Z",
    "2027-01-02t03:04:05.678+01:00",
    "2027-01-02T03:04:05",
    "2027-01-02T24:00:00Z",
    "2027-02-30T00:00:00Z",
  ),
  leaf("int", 0, -3, 1.5, 2 ** 53 - 1),
  leaf("int(1..3)", 0, 1, 3, 4),
  leaf("float", 0, -0.5, 1e300),
  leaf("float(-0.5..)", -0.6, -0.5, 7),
  leaf("bool", true, false),
  leaf('enum(a, "b c", d: "Dee")', "a", "b c", "d", "Dee"),
];
const openLeaves = [leaf("any", 1, "a", [null], { a: null }), leaf("object", {}, { a: [1] })];

export const sharedTypes = `
.type point
.field x int
.field label? string(1..)

.type leaf
.field value float

.type fork
.field left oneof(leaf, fork)
.field more? []type(fork)
`;

const junk = pick(null, 0, "x", true, [], {}, [null], 1.5);

/** Values of a record, now and then with a member missing, null, wrong or unknown. */
function records(members) {
  const slip = fc.oneof(
    { weight: 12, arbitrary: pick(undefined) },
    fc.tuple(pick(...Object.keys(members), "extra", "type"), fc.option(junk, { nil: undefined, freq: 2 })),
  );
  return fc
    .tuple(fc.record(members), slip)
    .map(([record, change]) => JSON.parse(JSON.stringify(change ? { ...record, [change[0]]: change[1] } : record)));
}

const maybe = (values) => fc.oneof({ weight: 3, arbitrary: values }, pick(undefined, null, null));
const trees = fc.letrec((tie) => ({
  either: fc.oneof({ maxDepth: 2 }, records({ type: pick("leaf"), value: pick(1) }), tie("tagged")),
  tagged: records({ type: pick("fork"), left: tie("either"), more: pick(undefined, null, []) }),
  fork: records({
    left: tie("either"),
    more: maybe(fc.array(records({ left: tie("either"), more: pick(null) }), { maxLength: 2 })),
  }),
}));
const named = [
  { type: "type(point)", values: records({ x: pick(1), label: maybe(pick("a", "a", "")) }) },
  { type: "type(fork)", values: trees.fork },
  { type: "oneof(leaf, fork)", values: trees.either },
];

const lists = pick("", "", "", "[]", "[][]", "[1..2]");
const inLists = (list, values) =>
  list
    .split("]")
    .slice(1)
    .reduce((item) => fc.array(item, { maxLength: list === "[1..2]" ? 3 : 2 }), values);

function members(isOutput, depth) {
  const scalar = fc.record({
    base: pick(...leaves, ...named, ...(isOutput ? [] : openLeaves)),
    list: lists,
    optional: fc.boolean(),
  });
  const nested = () =>
    fc.record({ members: members(isOutput, depth + 1), list: pick("", "[]"), optional: fc.boolean() });
  return fc.dictionary(
    pick("a", "b_c", "d-e", "名前", "length", "0"),
    depth < 2 ? fc.oneof({ weight: 4, arbitrary: scalar }, nested()) : scalar,
    { minKeys: 1, maxKeys: 3 },
  );
}

function linesOf(fields, directive, prefix = "") {
  return Object.entries(fields).flatMap(([name, { base, members: inner, list, optional }]) => [
    `${directive} ${prefix}${name}${optional ? "?" : ""} ${list}${base?.type ?? "object"}`,
    ...(inner ? linesOf(inner, directive, `${prefix}${name}${list}.`) : []),
  ]);
}

function valuesOf(fields) {
  const entries = Object.entries(fields).map(([name, { base, members: inner, list, optional }]) => {
    const values = inLists(list, base?.values ?? valuesOf(inner));
    return [name, optional ? maybe(values) : values];
  });
  return records(Object.fromEntries(entries));
}

/** `{ lines, values }` for a `.tool` or an `.output`. */
export function declarations(kind) {
  return members(kind === "output", 0).map((fields) => ({
    lines: linesOf(fields, kind === "output" ? ".field" : ".param"),
    values: valuesOf(fields),
  }));
}
