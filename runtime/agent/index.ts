export * from "./errors.ts";
export * from "./message.ts";
export * from "./model.ts";
export * from "./usage.ts";
