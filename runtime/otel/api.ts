import type * as OpenTelemetry from "@opentelemetry/api";
import { AgentError } from "../agent/index.ts";

let loading: Promise<typeof OpenTelemetry> | undefined;

/** The API is an optional peer, so it is loaded where its absence can be explained. */
export function loadApi(): Promise<typeof OpenTelemetry> {
  return (loading ??= import("@opentelemetry/api").catch((cause: unknown) => {
    const advice = `cannot load the package "@opentelemetry/api". Install it with: npm install @opentelemetry/api`;
    throw new AgentError("unknown_error", `tracing: ${advice}`, { cause });
  }));
}
