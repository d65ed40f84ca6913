// A loopback server that speaks one provider's protocol, and answers 400 to whatever the provider would refuse.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { anthropic } from "./anthropic.js";
import { gemini } from "./gemini.js";
import { openaiChat } from "./openai-chat.js";
import { openaiResponses } from "./openai-responses.js";

export const protocols = { anthropic, openaiResponses, openaiChat, gemini };

let callCount = 0;

/** A scripted reply with everything that it left out. */
export function completed(script) {
  const { calls = [], usage, ...rest } = typeof script === "string" ? { text: script } : script;
  return {
    ...rest,
    usage: { inputTokens: 10, outputTokens: 5, cacheReadTokens: 0, cacheWriteTokens: 0, ...usage },
    calls: calls.map(({ id = `call${String(++callCount).padStart(5, "0")}`, name, args = {} }) => ({
      id,
      name,
      arguments: typeof args === "string" ? args : JSON.stringify(args),
    })),
  };
}

function sendError(protocol, response, { message = "Something went wrong.", headers, ...error }) {
  const body = protocol.error({ ...error, message });
  const wait = error.retryAfterSeconds === undefined ? {} : { "retry-after": error.retryAfterSeconds };
  const status = typeof body.error.code === "number" ? body.error.code : error.status;
  response.writeHead(status, { "content-type": "application/json", ...wait, ...headers }).end(JSON.stringify(body));
}

function sendReply(protocol, response, reply, { body, isStream }) {
  const { fault } = reply;
  if (reply.error) return sendError(protocol, response, reply.error);
  if (fault === "error" && !isStream) return sendError(protocol, response, { status: 500 });

  let text;
  if (isStream) {
    const events = reply.events ?? protocol.events(reply, body);
    const sent = fault ? events.slice(0, -protocol.terminalEvents) : events;
    text = sent.map(protocol.frame).join("");
    if (fault === "error") text += protocol.frame(protocol.error({ status: 500, message: "Something went wrong." }));
  } else {
    text = JSON.stringify(reply.json ?? protocol.whole(reply, body)).slice(0, fault ? -9 : undefined);
  }
  response.writeHead(200, { "content-type": isStream ? "text/event-stream" : "application/json" }).flushHeaders();
  if (fault === "stall") response.write(text);
  else if (fault === "reset") response.write(text, () => response.destroy());
  else response.end(text);
}

export async function startServer(api) {
  const protocol = protocols[api];
  const open = new Set();
  let queue = [];
  let responder;

  async function handle(request, response) {
    const body = await json(request);
    const match = protocol.path.exec(request.url);
    if (!match) return sendError(protocol, response, { status: 404, message: `No route for ${request.url}` });
    const model = body.model ?? /models\/([^:]+)/.exec(request.url)[1];
    const route = { body, model, isCount: Boolean(match[1]), isStream: body.stream || request.url.endsWith("sse") };
    server.requests.push(body);
    server.headers = request.headers;
    try {
      protocol.check(body, route);
    } catch ({ message }) {
      server.rejections.push(message);
      return sendError(protocol, response, { status: 400, message });
    }
    if (route.isCount) {
      const counted = protocol.count(Math.ceil(JSON.stringify(body).length / 4));
      return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(counted));
    }
    const next = queue.shift() ?? responder ?? { error: { status: 400, message: "No reply is scripted." } };
    sendReply(protocol, response, completed(typeof next === "function" ? await next(body) : next), route);
  }

  const http = createServer((request, response) => {
    open.add(response);
    response.on("close", () => open.delete(response));
    handle(request, response).catch((error) => response.destroy(error));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");

  const server = {
    api,
    baseURL: `http://127.0.0.1:${http.address().port}${protocol.basePath}`,
    /** Every request's body. */
    requests: [],
    /** The last request's headers. */
    headers: {},
    /** Why each refused request was refused. */
    rejections: [],
    /** How many responses are unfinished and still connected. */
    openResponses: () => open.size,
    /** Queues replies, one for each request. */
    reply: (...replies) => void queue.push(...replies),
    /** Sets the reply, or the function of the body, for whenever the queue is empty. */
    always: (reply) => void (responder = reply),
    reset() {
      [queue, responder, server.requests, server.rejections] = [[], undefined, [], []];
    },
    close() {
      http.closeAllConnections();
      return new Promise((resolve) => http.close(resolve));
    },
  };
  return server;
}
