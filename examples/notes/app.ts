import type { Model } from "agentflow";
import { combine, type HttpHandler, type HttpRequest } from "agentflow/http";
import { Session } from "agentflow/session";
import type { Database } from "agentflow/sql";
import { AssistantAgent, AssistantAgentServer, AssistantSqlTools } from "./assistant_af.ts";
import { NotesRoutes } from "./notes_af.ts";

export interface User {
  owner_id: string;
  name: string;
}

/** `users` are by bearer token. A real app would verify a session or a JWT. */
export function createApp(db: Database, model: Model, users: ReadonlyMap<string, User>): HttpHandler {
  function auth(request: HttpRequest): User | undefined {
    const token = request.headers.get("authorization")?.match(/^Bearer (.+)/i)?.[1];
    return token ? users.get(token) : undefined;
  }

  const tools = new AssistantSqlTools<User>({ db, caller: (ctx) => ctx.context });
  const agent = new AssistantAgent<User>({ model, tools });
  const chat = new AssistantAgentServer<User>({
    agent,
    prepare(request) {
      const user = auth(request);
      return user && { input: { name: user.name }, context: user, session: new Session({ agent, id: user.owner_id }) };
    },
    // A session holds only its owner's calls, and the notes are theirs to delete.
    canApprove: (_request, _call, { context }) => ({ by: context.owner_id }),
  });

  return combine(new NotesRoutes({ db, auth }), chat);
}
