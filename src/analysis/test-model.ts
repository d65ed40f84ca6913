// A checked `.test`. It is no declaration: nothing is generated from it.
import type { Json } from "../../runtime/tool/json.ts";
import type { Section } from "../syntax/ast.ts";
import type { Expectation } from "../syntax/expectation.ts";
import type { Location } from "../syntax/source.ts";
import type { JsonObject } from "./fit.ts";
import type { Agent, Prompt } from "./model.ts";

export interface Test {
  section: Section;
  name: string;
  location: Location;
  subject: Prompt | Agent;
  input: JsonObject;
  caller: JsonObject | undefined;
  /** As written: a Postgres role, and paths from the test's own folder. */
  role: string | undefined;
  seed: string | undefined;
  toolsModule: string | undefined;
  stubs: Stubs;
  /** Those about the rendered prompt, which need no model. */
  promptExpectations: Expectation[];
  exchanges: TestExchange[];
}

export type Stub = { result: Json } | { error: string };

/** By tool. Its calls take them in order, and the last one repeats. */
export type Stubs = Map<string, Stub[]>;

/** A user's message, and all that the agent does until it answers. */
export interface TestExchange {
  /** The first may be missing, when the agent has a `.user` prompt. */
  message: string | undefined;
  /** By tool, and taken as stubs are. */
  decisions: Map<string, { approved: boolean; reason?: string }[]>;
  expectations: Expectation[];
}

/** The part of a test's name that its recording is filed under. */
export function slugOf(name: string): string {
  const words =
    name
      .normalize()
      .toLowerCase()
      .replace(/['’]/g, "")
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...words.join("-")].slice(0, 80).join("");
}
