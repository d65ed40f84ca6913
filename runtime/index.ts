export * from "./agent/index.ts";
export * from "./tool/index.ts";
