export { fallback } from "./fallback.ts";
export { limit, type Limits } from "./limit.ts";
export { meter, type MeteredCall } from "./meter.ts";
export { retry, type RetryPolicy } from "./retry.ts";
