// Runs in a process of its own. It plays a ten-turn run over and over from ready-made bytes, to cost next to nothing.
import { createServer } from "node:http";
import { completed, protocols } from "../../test/support/providers/server.js";

const [api, turns, deltasPerTurn] = process.argv.slice(2);
const protocol = protocols[api];
const body = { model: "bench", messages: [], input: [], contents: [], stream_options: { include_usage: true } };

const replies = Array.from({ length: Number(turns) }, (_, turn) => {
  const calls = turn < turns - 1 ? [0, 1].map((n) => ({ name: `tool_${n}`, args: { city: "Oslo" } })) : [];
  const reply = completed({ text: "word".repeat(deltasPerTurn), calls });
  const events = protocol.events(reply, body);
  return { whole: JSON.stringify(protocol.whole(reply, body)), stream: events.map(protocol.frame).join("") };
});

let served = 0;
const server = createServer((request, response) => {
  let text = "";
  request.on("data", (chunk) => (text += chunk));
  request.on("end", () => {
    const reply = replies[served++ % replies.length];
    const isStream = request.url.endsWith("sse") || text.includes('"stream":true');
    response.writeHead(200, { "content-type": isStream ? "text/event-stream" : "application/json" });
    response.end(isStream ? reply.stream : reply.whole);
  });
});
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}${protocol.basePath}`));
process.on("disconnect", () => process.exit());
