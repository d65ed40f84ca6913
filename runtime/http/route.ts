// What `af gen` writes for each `.route`.
import type { Database } from "../sql/index.ts";
import type { Awaitable } from "./exchange.ts";
import type { InputDefinition } from "./inputs.ts";

/** Where an argument comes from, and its name there. */
export type ArgumentSource = readonly [from: "path" | "caller" | "query" | "body", name: string];

export interface Route<Params = Record<string, unknown>, Row = unknown, Mapped = unknown> {
  method: string;
  path: string;
  /** The query's method in the `queries` option. */
  name: string;
  command: "one" | "many" | "exec" | "execrows";
  run(db: Database, params: Params): Promise<unknown>;
  public?: boolean;
  args?: { [Name in keyof Params]-?: ArgumentSource };
  inputs?: Partial<Record<"path" | "query" | "body", InputDefinition>>;
  status: number;
  maxBytes?: number;
  empty?: { status: number; message: string };
  map?: (row: Row) => Awaitable<Mapped>;
  mapAll?: (rows: Row[], params: Params) => Awaitable<Mapped>;
  wrap?: string;
  /** The Cache-Control of a success. */
  cache?: string;
}

/** Has `tsc` check a route's arguments and its `.map` function against its query. */
export function route<Params = {}, Row = never, Mapped = unknown>(definition: Route<Params, Row, Mapped>): Route {
  return definition as unknown as Route;
}
