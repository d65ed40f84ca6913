// A React page that talks to a served agent with the AI SDK's useChat: npx tsx examples/use-chat/main.ts
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { useChatProtocol } from "agentflow/ai-sdk";
import { Session } from "agentflow/session";
import { build } from "esbuild";
import { offlineModel } from "./model.ts";
import { ShopAgent, ShopAgentServer } from "./shop_af.ts";

const agent = new ShopAgent({
  model: offlineModel,
  tools: {
    findOrder: ({ order_id }) => ({ order_id, status: "shipped", warehouse_note: "never shown to the page" }),
    cancelOrder: () => "cancelled",
  },
});

const chat = new ShopAgentServer({
  agent,
  protocol: useChatProtocol,
  // Whoever knows a chat's random id may use it. A real app authenticates here, and puts the user in the session's id.
  prepare: (_request, { params }) => ({ session: new Session({ agent, id: params["chat"]! }) }),
  canApprove: () => true,
});

const entryPoints = [join(import.meta.dirname, "page.tsx")];
const script = (await build({ entryPoints, bundle: true, minify: true, write: false })).outputFiles[0]!.text;
const html = `<!doctype html><meta charset="utf-8"><title>Lamp shop</title>
<style>main { max-width: 36rem; margin: auto; font-family: system-ui } .user { text-align: right }</style>
<div id="root"></div><script src="/page.js"></script>`;

const server = createServer((request, response) =>
  chat.listener(request, response, () => {
    const [type, body] = request.url === "/page.js" ? ["javascript", script] : ["html", html];
    response.writeHead(200, { "content-type": `text/${type}; charset=utf-8` }).end(body);
  }),
).listen(0, "127.0.0.1");
await once(server, "listening");
console.log(
  `The model is scripted, so no provider is called. Open http://127.0.0.1:${(server.address() as AddressInfo).port}`,
);
