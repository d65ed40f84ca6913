// Random `.af` text: mostly well-formed pieces, with untidy spacing and now and then a slip.
import fc from "fast-check";

const pick = (...values) => fc.constantFrom(...values);
const joined = (arbitrary, separator, maxLength) =>
  fc.array(arbitrary, { maxLength }).map((parts) => parts.join(separator));
const template = (strings, ...parts) => fc.tuple(...parts).map((values) => String.raw({ raw: strings }, ...values));

const gap = pick(" ", " ", "  ", "\t");
const tail = pick("", "", " ", "\t ");
const filler = pick("", "", "  ", ".# note", "  .# note ");
const prose = pick(
  "Some text.",
  "  indented  ",
  "\\.dot",
  "` ${x} \\",
  "*/ @ts-ignore",
  "<doc>",
  "</doc>",
  "\\<!x>",
  "日本語 😀",
  "<!-- c -->",
  "$",
  "{",
);

const path = pick("a", "a", "b", "o.p", "o.q", "class", "text", "i", "i.name", "i.note");
const { body } = fc.letrec((tie) => ({
  body: joined(
    fc.oneof(
      { maxDepth: 3 },
      prose,
      pick("\n", "\n", " ", "<!n int>", "<!f bool>", "\n.include Note\n"),
      template`<!${path}>`,
      tie("condition"),
      tie("loop"),
    ),
    "",
    5,
  ),
  condition: fc
    .tuple(
      pick(
        ["a", ""],
        ["o", ""],
        ["o.p", ""],
        ["xs", ""],
        ["i.note", ""],
        ["f", " bool"],
        ["f", " eq false"],
        ["n", " gt 1"],
        ["n", " lte m"],
        ["b", ' eq "x"'],
      ),
      tie("body"),
      fc.option(tie("body")),
    )
    .map(([[name, rest], yes, no]) => `<?${name}${rest}>${yes}${no === null ? "" : `<else>${no}`}</${name}>`),
  loop: fc
    .tuple(
      pick(
        ["xs", "[]string as class"],
        ["ys", "[]Thing as i"],
        ["zs", "[]type(item) as i"],
        ["o.rs", "[][]int as row"],
      ),
      tie("body"),
    )
    .map(([[name, rest], inner]) => `<*${name} ${rest}>${inner}</${name}>`),
}));

const type = pick(
  "",
  "",
  "int",
  "int(1..9) = 3",
  "[]bool?",
  "enum(x,  y)",
  'enum("a b", c: "See")',
  "type(item)",
  "[1..]type(item)",
  "string(email)",
  "string(/a  b/)",
);
const field = (directive) =>
  template`${tail}${fc.constant(directive)}${gap}${pick("a", "b?", "c.d", "c.e?", "l[].x", "delete", "k-k")}${gap}${type}${gap}${pick("", "What  it is.", "*/")}${tail}`;
const lines = (line) => joined(fc.oneof({ weight: 3, arbitrary: line }, filler), "\n", 4);
const title = pick("Main", "Error", "Agent", "two  words", "Array", "挨拶");

const section = fc.oneof(
  {
    weight: 3,
    arbitrary: template`.title${gap}${title}${tail}\n${lines(fc.oneof({ weight: 8, arbitrary: body }, pick(".trim", " .trim ", ".cache", ".include Main")))}`,
  },
  template`.tool${gap}${pick("find", "delete", "get-it")}${tail}\n${lines(fc.oneof(field(".param"), prose))}`,
  template`.output ${pick("verdict", "item")}\n.field ok bool\n${lines(fc.oneof(field(".field"), prose))}`,
  template`.agent ${pick("help", "new")}\n${lines(fc.oneof(prose, pick(".maxturns  3", ".tools find,delete", ".returns verdict", ".user Main", ".system Error")))}`,
);

export const sources = template`${lines(filler)}\n.type item\n.field name\n.field note?\n.title Note\n<!a> <!o.p>\n${joined(section, "\n", 3)}${pick("", "\n", "\n\n ")}`;

const debris = pick(
  "<",
  ">",
  "<!",
  "<?",
  "<*",
  "</",
  "<else>",
  "(",
  ")",
  "[]",
  "?",
  '"',
  "\\",
  ".",
  "\n.",
  "\n",
  " ",
  "/",
  "=",
  "..",
  ",",
  ":",
  "\u00a0",
  "\u2028",
);

/** A source with a few characters cut out or put in. */
export const damagedSources = fc
  .tuple(sources, fc.array(fc.tuple(fc.nat(1000), fc.nat(3), debris), { minLength: 1, maxLength: 3 }))
  .map(([source, edits]) =>
    edits
      .reduce(
        (text, [at, cut, put]) => text.slice(0, at % text.length) + put + text.slice((at % text.length) + cut),
        source,
      )
      .toWellFormed(),
  );
