import type { Location } from "../../syntax/source.ts";
import { error, warning } from "../diagnostic.ts";
import { didYouMean } from "../suggest.ts";
import { oneOf, quote } from "../words.ts";

export const badRoute = error("AF501", () => ({
  message: "a route takes a method, a path and the name of its query",
  hint: "Write it as `.route GET /todos/{id} GetTodo`. With `.sql`, the name is for the query below.",
}));

export const badServe = error("AF501", () => ({
  message: "`.serve` takes a method and a path",
  hint: "Write it as `.serve POST /chat`.",
}));

export const badQueryName = error("AF501", (name: string) => ({
  message: `${quote(name)} cannot name the query under this route's \`.sql\``,
  hint: "Use letters, digits and `_`, as in `GetTodo`.",
}));

export const badMethod = error("AF502", (method: string, known: readonly string[], meant: string | undefined) => ({
  message: `the method must be ${oneOf(known)}, not ${quote(method)}`,
  ...didYouMean(meant, "Put one of those before the path."),
}));

export const relativePath = error("AF503", (path: string) => ({
  message: "a path starts with `/`",
  ...didYouMean(`/${path}`, ""),
}));

export const badSegment = error("AF503", (segment: string, meant: string | undefined) => ({
  message: `${segment ? quote(segment) : "an empty segment"} cannot be part of a path`,
  ...didYouMean(meant, "Each segment is plain text or one `{name}`. There are no wildcards and no query string."),
}));

export const repeatedParameter = error("AF504", (name: string, first: Location) => ({
  message: `the path has ${quote(name)} twice`,
  hint: "Give each path parameter its own name.",
  related: { location: first, label: "the first is here" },
}));

export const unusedParameter = error("AF505", (name: string, meant: string | undefined) => ({
  message: `the query has no argument named ${quote(name)}`,
  ...didYouMean(meant, `Use \`@${name}\` in the query. If only \`auth\` reads it, declare it with \`.param ${name}\`.`),
}));

export const authInPath = error("AF506", (name: string) => ({
  message: `${quote(name)} is an \`.auth\` argument, so the path cannot set it`,
  hint: "Remove it from the path, or give the path parameter another name.",
}));

export const unfitParameter = error("AF507", (name: string) => ({
  message: `${quote(name)} cannot be written as one segment of a path`,
  hint: "A path parameter is a string, a number, a boolean or an enum. Take this one from the query string or the body.",
}));

export const conflictingRoutes = error("AF508", (own: string, other: string, at: Location) => ({
  message: `${quote(own)} and ${quote(other)} match the same requests, and neither is more specific`,
  hint: "Change the method or the path of one of them.",
  related: { location: at, label: "the other one" },
}));

export const publicWithAuth = error("AF509", (auth: Location) => ({
  message: "a `.public` route has no caller for `.auth` to read",
  hint: "Remove one of the two.",
  related: { location: auth, label: "`.auth` is here" },
}));

export const badStatus = error("AF510", (status: string) => ({
  message: `${quote(status)} is not a status for a successful response`,
  hint: "Use one from 200 to 299, other than 205 and 206.",
}));

export const badEmpty = error("AF511", () => ({
  message: "`.empty` takes a message, after an optional status from 400 to 499",
  hint: "Write it as `.empty 409 that note is not yours`.",
}));

export const nothingToShape = error("AF512", (directive: string, commands: string[]) => ({
  message: `\`.${directive}\` needs a ${oneOf(commands.map((command) => `:${command}`))} query, and a status other than 204`,
  hint: "Remove it, or have the query return rows.",
}));

export const badWrap = error("AF513", (key: string) => ({
  message: `${quote(key)} cannot be the key for \`.wrap\``,
  hint: "Give one word of letters, digits, `_` and `-`, as in `.wrap notes`.",
}));

export const badMap = error("AF514", (directive: string) => ({
  message: `\`.${directive}\` takes the name of a function, and optionally the type of its result`,
  hint: `Write it as \`.${directive} todoCard\` or \`.${directive} todoCard type(card)\`.`,
}));

export const unknownFunction = error("AF515", (name: string) => ({
  message: `no .ts file of this directory exports ${quote(name)}`,
  hint: `Write \`export function ${name}\` in a file beside this one.`,
}));

export const twoMaps = error("AF516", (map: Location) => ({
  message: "a route takes `.map` or `.mapall`, not both",
  hint: "Map the rows inside the `.mapall` function.",
  related: { location: map, label: "`.map` is here" },
}));

export const badCache = error("AF517", (value: string) => ({
  message: `${quote(value)} is neither a duration of at most a year nor a Cache-Control value`,
  hint: "Write whole seconds as in `30s`, `5m`, `1h30m` or `7d`, or a header's value such as `no-cache`.",
}));

export const uncacheable = error("AF518", (method: string) => ({
  message: `caches do not keep the response to a ${method}`,
  hint: "Remove `.cache`: it is for GET and HEAD routes.",
}));

export const sharedCache = warning("AF519", () => ({
  message: "this lets a shared cache keep one caller's data",
  hint: "Give a duration such as `5m`, which is private to the caller, or make the route `.public`.",
}));

export const noBody = warning("AF520", (method: string) => ({
  message: `a ${method} route takes no input from a body, so \`.maxbytes\` has nothing to cap`,
  hint: "Remove it.",
}));

export const unsafeRead = warning("AF521", (method: string) => ({
  message: `this ${method} route changes data, so any site could make a signed-in browser run it`,
  hint: "Use POST, PUT, PATCH or DELETE, which other sites cannot send.",
}));
