// A client that tries the app over HTTP, and prints each request and response.

export interface Client {
  name: string;
  token: string;
}

export async function tour(base: string, ada: Client, bob: Client): Promise<void> {
  async function send({ name, token }: Client, route: string, body?: object, accept = "application/json") {
    const [method = "", path] = route.split(" ");
    const json = body && JSON.stringify(body);
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", accept };
    const response = await fetch(base + path, { method, headers, body: json ?? null });
    const text = await response.text();
    const shown = text
      .replace(/^:\n\n/gm, "")
      .replaceAll("\ndata:", "")
      .replaceAll("\n\n", "\n      ");
    console.log(`${name}: ${route} ${json ?? ""}`.trimEnd(), `\n  ${response.status} ${shown}`.trimEnd());
    if (response.status >= 500) throw new Error(`${route} failed`);
    return response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
  }

  console.log("\n# Routes");
  const milk = await send(ada, "POST /notes", { body: "Buy oat milk" });
  await send(ada, "POST /notes", { body: "Call the dentist" });
  await send(ada, `PATCH /notes/${milk.id}`, { pinned: true });
  const { next } = await send(ada, "GET /notes?limit=1");
  await send(ada, `GET /notes?limit=5&before=${next}`);

  console.log("\n# Nobody can read or write as someone else");
  await send(bob, `GET /notes/${milk.id}`);
  await send(bob, "POST /notes", { body: "Hello", owner_id: "ada" });
  await send(bob, "POST /chat", { message: "What did I write about milk?" });

  console.log("\n# The agent, streamed, with a tool written in SQL");
  await send(ada, "POST /chat", { message: "What did I write about milk?" }, "text/event-stream");

  console.log("\n# Deleting waits for approval");
  const { pending = [] } = await send(ada, "POST /chat", { message: `Delete note ${milk.id}.` });
  for (const { callId } of pending) await send(ada, "POST /chat", { decisions: { [callId]: { approved: true } } });
  await send(ada, "GET /notes");
}
