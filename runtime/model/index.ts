export { fallback } from "./fallback.ts";
export { meter, type MeteredCall } from "./meter.ts";
export { retry, type RetryPolicy } from "./retry.ts";
