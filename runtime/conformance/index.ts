export type { BackendReply, ModelBackend } from "./model-backend.ts";
export { modelConformance } from "./model-conformance.ts";
export { threadConformance } from "./thread-conformance.ts";
