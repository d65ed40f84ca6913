import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import express from "express";
import Fastify from "fastify";
import { Hono } from "hono";
import { onTestFinished } from "vitest";

/** Serves a Node listener on loopback until the test ends, and gives its URL. */
export async function listen(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return closeWithTest(server);
}

function closeWithTest(server) {
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

const over = (base) => (path, init) => fetch(base + path, init);
export const inProcess = (handler) => async (path, init) => handler.fetch(new Request(`http://app.test${path}`, init));

/** Each mounts a handler as the docs say to, and gives a `fetch` that takes a path. */
export const hosts = {
  fetch: async (handler) => inProcess(handler),
  "node:http": async (handler) => over(await listen(handler.listener)),
  Express: async (handler) => over(`${await listen(express().use("/api", handler.listener))}/api`),
  "Express with express.json()": async (handler) => over(await listen(express().use(express.json(), handler.listener))),
  async Fastify(handler) {
    const app = Fastify();
    app.addHook("onRequest", (request, reply, next) => handler.listener(request.raw, reply.raw, next));
    await app.listen({ port: 0, host: "127.0.0.1" });
    return over(closeWithTest(app.server));
  },
  async Hono(handler) {
    const app = new Hono().mount("/api", handler.fetch);
    return async (path, init) => app.request(`http://app.test/api${path}`, init);
  },
};

export function withJson(method, body, headers = {}) {
  return { method, body: JSON.stringify(body), headers: { "content-type": "application/json", ...headers } };
}

export const streaming = { accept: "text/event-stream" };

export async function outcome(responding) {
  const response = await responding;
  const text = await response.text();
  return { status: response.status, body: text ? JSON.parse(text) : undefined };
}

/** A whole stream as `[name, data]` pairs, with the id third where there is one. */
export async function eventsOf(responding) {
  const blocks = (await (await responding).text()).split("\n\n").filter((block) => block && !block.startsWith(":"));
  return blocks.map((block) => {
    const { event, data, id } = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s)));
    return id ? [event, JSON.parse(data), id] : [event, JSON.parse(data)];
  });
}

/** A bare connection to a test's server, for what `fetch` will not do. */
export async function rawConnection(base) {
  const socket = connect(Number(new URL(base).port), "127.0.0.1");
  onTestFinished(() => socket.destroy());
  await once(socket, "connect");
  return socket;
}
