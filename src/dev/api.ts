import { once } from "node:events";
import { HttpError, invalidRequest, readJson } from "agentflow/http";
import type { Endpoint, ErrorResponse, HttpRequest, Incoming, Reply } from "agentflow/http";
import { Chats } from "./chats.ts";
import { safeMessageOf, withoutSecrets } from "./secrets.ts";
import type { LiveProject } from "./live-project.ts";
import { generatedCodeOf, preview, schemasOf } from "./preview.ts";
import type { Answers } from "./protocol.ts";
import { requests, type Requests } from "./requests.ts";
import { tryRoute, tryTool } from "./trials.ts";

/** A prompt's input may be a whole document. */
const maxBytes = 8 << 20;

export function apiEndpoints(project: LiveProject): Endpoint[] {
  const chats = new Chats(project);
  return [
    { method: "GET", path: "/api/outline", respond: async (request) => outlines(project, request) },
    answering("render", (body) => preview(project, body)),
    answering("schemas", ({ id }) => schemasOf(project.workspace, id)),
    answering("code", ({ id }) => generatedCodeOf(project.workspace, id)),
    answering("call", (body) => tryTool(project, body)),
    answering("request", (body) => tryRoute(project, body)),
    answering("reset", () => project.settings.sources.databases.reset().then(() => null)),
    answering("start", (body) => chats.start(body)),
    answering("answer", async ({ chat, result }) => chats.get(chat).answer(result)),
    answering("save", async ({ chat, name }) => chats.get(chat).save(name, await project.reopen())),
    post("turn", async (body, { signal }) => {
      const chat = chats.get(body.chat);
      return stream("application/x-ndjson", (write) =>
        chat.take(body, signal, (update) => void write(`${withoutSecrets(update)}\n`)),
      );
    }),
  ];
}

/** Whoever reads the page wrote the code, so they get the cause that a route's client would not. */
export function explain(error: HttpError): ErrorResponse {
  const fields = Object.entries(error.fields ?? {}).map(([name, problem]) => `${name}: ${problem}`);
  const message = [safeMessageOf(error.cause ?? error), ...fields].join("\n");
  return { status: error.cause ? 422 : error.status, body: JSON.parse(withoutSecrets({ message })) };
}

function post<Name extends keyof Requests>(
  name: Name,
  respond: (body: Requests[Name], request: Incoming) => Promise<Reply>,
): Endpoint {
  return {
    method: "POST",
    path: `/api/${name}`,
    async respond(request) {
      const { data, error } = requests[name].safeParse(await readJson(request, maxBytes));
      if (error) throw invalidRequest(error.issues.map(({ path, message }) => ({ path: path.map(String), message })));
      return respond(data as Requests[Name], request);
    },
  };
}

function answering<Name extends keyof Answers>(name: Name, answer: (body: Requests[Name]) => Promise<Answers[Name]>) {
  const headers = { "content-type": "application/json; charset=utf-8" };
  return post(name, async (body) => ({
    status: 200,
    headers: { ...headers },
    body: withoutSecrets(await answer(body)),
  }));
}

function stream(type: string, body: Exclude<Reply["body"], string | undefined>): Reply {
  return { status: 200, headers: { "content-type": `${type}; charset=utf-8` }, body };
}

function outlines(project: LiveProject, { signal }: HttpRequest): Reply {
  return stream("text/event-stream", async (write) => {
    const send = () => void write(`retry: 500\ndata: ${withoutSecrets(project.outline)}\n\n`);
    send();
    project.listeners.add(send);
    if (!signal.aborted) await once(signal, "abort");
    project.listeners.delete(send);
  });
}
