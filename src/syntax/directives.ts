export const sectionKinds = ["title", "tool", "output", "type", "agent", "route", "test"] as const;
export type SectionKind = (typeof sectionKinds)[number];

export interface DirectiveInfo {
  name: string;
  /** The sections that it may stand in. A directive that starts a section has none. */
  within: readonly SectionKind[];
  /** How it is written. A directive whose usage is its bare name takes no argument. */
  usage: string;
  summary: string;
  repeats?: true;
}

/** Every directive. The parser, did-you-mean, completion and hover all read this table. */
// prettier-ignore
export const directives: readonly DirectiveInfo[] = [
  { name: "title", within: [], usage: ".title Greeting", summary: "Starts a prompt." },
  { name: "tool", within: [], usage: ".tool lookup_order", summary: "Starts a tool that a model can call." },
  { name: "output", within: [], usage: ".output triage", summary: "Starts the JSON that a model must answer with." },
  { name: "type", within: [], usage: ".type address", summary: "Starts a shape that the directory shares." },
  { name: "agent", within: [], usage: ".agent support", summary: "Starts an agent." },
  { name: "route", within: [], usage: ".route GET /todos/{id} GetTodo", summary: "Starts an HTTP route that serves a query." },
  { name: "test", within: [], usage: ".test A late order gets a refund", summary: "Starts a test of a prompt or an agent, for `af test`." },

  { name: "trim", within: ["title"], usage: ".trim", summary: "Drops the lines that hold only block tags." },
  { name: "include", within: ["title"], usage: ".include House Rules", summary: "Renders another prompt here, and takes on its inputs.", repeats: true },
  { name: "cache", within: ["title"], usage: ".cache", summary: "Asks the provider to cache the system prompt up to this line.", repeats: true },

  { name: "param", within: ["tool", "route"], usage: ".param limit? int What it is for.", summary: "Declares, describes or narrows an input.", repeats: true },
  { name: "field", within: ["output", "type"], usage: ".field urgent bool What it means.", summary: "Declares a field.", repeats: true },
  { name: "maxbytes", within: ["tool", "route"], usage: ".maxbytes 4096", summary: "Caps the size of a tool's arguments (64 KiB) or a route's body (1 MiB)." },
  { name: "approve", within: ["tool"], usage: ".approve", summary: "Pauses the run before each call until a person decides." },

  { name: "sql", within: ["tool", "route"], usage: ".sql :many", summary: "The rest of the section is its query." },
  { name: "sqlc", within: ["tool"], usage: ".sqlc db/queries.sql GetTodo", summary: "Runs a query from a query file." },
  { name: "auth", within: ["tool", "route"], usage: ".auth owner_id", summary: "Takes these query arguments from the authenticated caller.", repeats: true },
  { name: "empty", within: ["tool", "route"], usage: ".empty no such note", summary: "The error when the query finds or changes no row." },

  { name: "public", within: ["route"], usage: ".public", summary: "Serves the route without authentication." },
  { name: "status", within: ["route"], usage: ".status 201", summary: "The status of a successful response." },
  { name: "wrap", within: ["route"], usage: ".wrap notes", summary: "Responds with the result as the one field of an object." },
  { name: "map", within: ["route"], usage: ".map todoCard", summary: "Passes each row through a function that a .ts file of the directory exports." },
  { name: "mapall", within: ["route"], usage: ".mapall todoPage", summary: "Passes the whole list of rows, and the query's arguments, through such a function." },
  { name: "cache", within: ["route"], usage: ".cache 5m", summary: "Lets caches keep a successful GET response." },

  { name: "system", within: ["agent"], usage: ".system Support", summary: "The system prompt. By default, the file's only titled prompt." },
  { name: "user", within: ["agent"], usage: ".user Ticket", summary: "The prompt that is the first user message." },
  { name: "tools", within: ["agent"], usage: ".tools lookup_order, tracker", summary: "The tools and subagents it may call, or `none`. By default, the file's tools.", repeats: true },
  { name: "maxturns", within: ["agent"], usage: ".maxturns 6", summary: "The most model calls in a run (10)." },
  { name: "maxcalls", within: ["agent"], usage: ".maxcalls 20", summary: "The most tool calls in a run." },
  { name: "returns", within: ["agent"], usage: ".returns triage", summary: "The `.output` that the final answer must be." },
  { name: "serve", within: ["agent"], usage: ".serve POST /chat", summary: "Also serves the agent over HTTP." },

  { name: "run", within: ["test"], usage: ".run support", summary: "The agent or prompt to test. By default, the file's only agent, or else its only prompt." },
  { name: "input", within: ["test"], usage: '.input shop "Acme"', summary: "A value for the prompts, as JSON or plain text.", repeats: true },
  { name: "caller", within: ["test"], usage: '.caller owner_id "u1"', summary: "A field of the caller, for `.auth`, row-level security and `ctx.context`.", repeats: true },
  { name: "role", within: ["test"], usage: ".role app_user", summary: "The Postgres role that SQL tools run as." },
  { name: "seed", within: ["test"], usage: ".seed seed.sql", summary: "SQL that fills the embedded database." },
  { name: "using", within: ["test"], usage: ".using tools.ts", summary: "The module that exports the hand-written tools." },
  { name: "stub", within: ["test"], usage: '.stub lookup_order { "status": "late" }', summary: "The result of a tool's next call. The last one repeats.", repeats: true },
  { name: "fail", within: ["test"], usage: ".fail lookup_order no such order", summary: "Like `.stub`, but the call fails with this message.", repeats: true },
  { name: "message", within: ["test"], usage: ".message My order is late.", summary: "What the user says. Indented lines continue it.", repeats: true },
  { name: "approve", within: ["test"], usage: ".approve offer_refund", summary: "Approves the tool's next call. The last decision repeats.", repeats: true },
  { name: "deny", within: ["test"], usage: ".deny offer_refund Too much.", summary: "Denies the tool's next call, with a reason if one follows.", repeats: true },
  { name: "expect", within: ["test"], usage: '.expect text contains "refund"', summary: "Checks `prompt`, or the last message's `text`, `output`, `calls`, `no calls`, `pauses`, `result`, `turns` or `tokens`.", repeats: true },
];

export function isSectionKind(name: string): name is SectionKind {
  return (sectionKinds as readonly string[]).includes(name);
}

function allows(info: DirectiveInfo, section: SectionKind): boolean {
  return info.within.length === 0 || info.within.includes(section);
}

/** What may be written in a section, the directives that start the next one included. */
export function directivesIn(section: SectionKind): DirectiveInfo[] {
  return directives.filter((info) => allows(info, section));
}

const bySection = Object.fromEntries(
  sectionKinds.map((kind) => [kind, new Map(directivesIn(kind).map((info) => [info.name, info]))]),
) as Record<SectionKind, Map<string, DirectiveInfo>>;

export function findDirective(name: string, section: SectionKind): DirectiveInfo | undefined {
  return bySection[section].get(name);
}

export function sectionsTaking(name: string): SectionKind[] {
  return directives.filter((info) => info.name === name).flatMap((info) => info.within);
}

export function takesArgument(info: DirectiveInfo): boolean {
  return info.usage.includes(" ");
}
