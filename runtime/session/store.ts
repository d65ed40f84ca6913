import { AgentError, messageFormat, type Message, type RunState } from "../agent/index.ts";

/** A session as plain JSON. It is a snapshot: nothing changes it after `save` has it. */
export interface SavedSession {
  format: typeof messageFormat;
  messages: Message[];
  /** The rest of the state of a run that is under way, paused or was cut short. */
  run?: Omit<RunState, "messages">;
  /** Digests, kept only where `messages` would mislead a regenerate. */
  asked?: {
    /** The latest message as it was sent, which a hook has since changed or added to. */
    latest?: string;
    /** A message whose send kept nothing, and whose text an earlier one has too. */
    unsent?: string;
  };
}

export type Unlock = () => void | Promise<void>;

/** Where sessions are kept. */
export interface SessionStore {
  /** What was last saved under `id`, if anything. */
  load(id: string): Promise<SavedSession | null | undefined>;
  /** Replaces the session as a whole. Its first `kept` messages are already stored, for a store that can append. */
  save(id: string, session: SavedSession, change: { kept: number }): Promise<void>;
  /** Waits until no other process is using `id`. Without it, sends take turns only within a process. */
  lock?: ((id: string, signal: AbortSignal | undefined) => Promise<Unlock>) | undefined;
}

export function emptySession(): SavedSession {
  return { format: messageFormat, messages: [] };
}

export function isEmpty({ messages, run }: SavedSession): boolean {
  return messages.length === 0 && run === undefined;
}

export async function loadSession(store: SessionStore, id: string): Promise<SavedSession> {
  const saved = (await store.load(id)) ?? emptySession();
  if (saved.format === messageFormat && Array.isArray(saved.messages)) return saved;
  const problem =
    saved.format > messageFormat
      ? `has format ${saved.format}, and this agentflow reads ${messageFormat}: upgrade it`
      : `was loaded as something other than { format: ${messageFormat}, messages: [...] }`;
  throw new AgentError("invalid_request_error", `session ${JSON.stringify(id)} ${problem}`);
}

/** Keeps sessions for as long as the process lives. */
export function memorySessions(): SessionStore {
  const sessions = new Map<string, SavedSession>();
  return {
    load: async (id) => sessions.get(id),
    async save(id, session) {
      if (isEmpty(session)) sessions.delete(id);
      else sessions.set(id, session);
    },
  };
}
