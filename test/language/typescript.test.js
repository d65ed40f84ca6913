import { describe, expect, test } from "vitest";
import { compileFiles } from "../support/language.js";
import { strictFlags } from "../support/project.js";

const files = {
  "tools.af": `
.type stop
.field city
.field note?

.type card
.field last4

.type cash

.tool find_trip
.param id
.param mode? enum(rail, air)
.param stops []type(stop)
.param pay oneof(card, cash)
.param limit int = 5

.output verdict
.field refund bool
.field stop? type(stop)
`,
  "travel.af": `
.title Desk
You work for <!firm>.
<?user.tier>Tier <!user.tier>.</user.tier>
<?coupon><!coupon.code></coupon>
<?age gte 18>Adult.</age><?rate lt 0.5></rate>
<*stops []Stop as stop><!stop.city></stops>
<*guests []Guest as guest><!guest.name> <!guest.age><?guest.pet><!guest.pet.name></guest.pet></guests>

.title Ticket
<!complaint>

.agent desk
.system Desk
.user Ticket
.tools find_trip, scout
.returns verdict

.agent scout
.system Brief

Looks things up.

.title Brief
Be brief.
`,
  "guest.ts": "export interface Guest { name: string; age: number; pet?: { name: string } }",
  "index.ts": 'export type { Guest } from "./guest.js";',
  "awkward.af": `
${["Error", "TypeError", "Array", "Partial", "Agent", "Context", "Promise", "RegExp", "挨拶", "Ünïcode's title", "a */ b"].map((title) => `.title ${title}\n<?x><!x></x><*ys []Y as y></ys>`).join("\n")}

.tool delete
.param class enum(a, b) Ends a comment: */ @ts-expect-error
.param constructor []string(/a/)
.param kebab-case.名前? int

@ts-expect-error */

.agent new
.system Agent
`,
  "empty.af": "",
  "use.ts": `
import { scriptedModel } from "agentflow/testing";
import { findTripModeValues, type FindTripArgs, type Stop, type VerdictOutput } from "./tools_af.js";
import { Desk, DeskAgent, ScoutAgent, type DeskInput } from "./travel_af.js";

const model = scriptedModel([]);
const values: DeskInput = { firm: "f", age: 1, rate: 1, stops: [{ city: "c", note: null }], guests: [] as const };
const input = { ...values, complaint: "late" };
const scout = new ScoutAgent({ model });
const desk = new DeskAgent<{ id: string }>({
  model,
  tools: { findTrip: (args, ctx) => [args.limit + 1, ctx.context.id], scout: scout.asTool() },
});

export async function uses(args: FindTripArgs, verdict: VerdictOutput) {
  const exact: [string | undefined, string | null | undefined, "rail" | "air"] = [args.stops[0]!.note, verdict.stop?.note, findTripModeValues[0]];
  const shared: Stop[] = [...args.stops, verdict.stop!];
  const narrowed = args.pay.type === "card" ? args.pay.last4 : "";
  await scout.run("Hi");
  const result = await desk.run({ input, context: { id: "u" } });
  const refund: boolean = result.output.refund;

  // @ts-expect-error a prompt variable is missing
  new Desk({ age: 1, rate: 1, stops: [], guests: [] });
  // @ts-expect-error a compared variable takes the literal's type
  new Desk({ ...values, age: "18" });
  // @ts-expect-error a tested object that is given needs its members
  new Desk({ ...values, coupon: {} });
  // @ts-expect-error a loop's element is the exported type
  new Desk({ ...values, guests: [{ name: "n" }] });
  // @ts-expect-error the user prompt's variable is missing
  await desk.run({ input: values, context: { id: "u" } });
  // @ts-expect-error the context is missing
  await desk.run({ input });
  // @ts-expect-error the handler takes other arguments
  new DeskAgent({ model, tools: { findTrip: (wrong: { id: number }) => wrong, scout: scout.asTool() } });
  // @ts-expect-error a handler is missing
  new DeskAgent({ model, tools: { scout: scout.asTool() } });
  return [exact, shared, narrowed, refund];
}
`,
};

describe("generated code", () => {
  test.each([
    ["nodenext", { module: "nodenext" }, "./tools_af.js"],
    ["bundler", { module: "esnext", moduleResolution: "bundler" }, "./tools_af"],
    ["native TypeScript", { module: "nodenext", allowImportingTsExtensions: true }, "./tools_af.ts"],
  ])("passes strict tsc under %s, where mistakes are type errors", async (_, options, specifier) => {
    const { project, report } = await compileFiles({
      ...files,
      "base.json": `// comments are allowed\n${JSON.stringify({ compilerOptions: { ...strictFlags, ...options, declaration: true } })}`,
      "tsconfig.json": { extends: "./base.json" },
    });
    expect(report).toBe("");
    expect(project.read("travel_af.ts")).toContain(`from "${specifier}";`);
    expect((await project.tsc()).output).toBe("");
  });

  test.each(["commonjs", "nodenext"])("imports with no extension in a CommonJS project under %s", async (module) => {
    const { project } = await compileFiles({
      ...files,
      "package.json": {},
      "tsconfig.json": { compilerOptions: { ...strictFlags, verbatimModuleSyntax: false, module } },
    });
    expect(project.read("travel_af.ts")).toContain('from "./tools_af";');
    expect((await project.tsc()).output).toBe("");
  });

  test("runs when its names hide globals", async () => {
    const { project } = await compileFiles({ "awkward.af": files["awkward.af"] });
    const module = project.load("awkward_af.ts");
    expect(String(new module.挨拶({ x: "a", ys: [] }))).toBe("a");
    expect(() => String(new module.TypeError({}))).toThrow(TypeError);
    expect(module.deleteTool.decode('{"class":"a","constructor":["a"]}')).toEqual({ class: "a", constructor: ["a"] });
    expect(() => module.deleteTool.decode('{"class":"a"}')).toThrow("constructor: required, but missing");
  });
});
