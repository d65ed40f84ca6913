export { fileSessions } from "./file-store.ts";
export { Session, type SendArgument, type SessionOptions } from "./session.ts";
export { memorySessions, type SavedSession, type SessionStore, type Unlock } from "./store.ts";
