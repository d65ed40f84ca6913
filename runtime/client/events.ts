export interface ServerEvent {
  type: string;
  data: string;
  id: string | undefined;
}

/** A served agent's server-sent events. One that the stream's end cuts off is dropped. */
export async function* readEvents(response: Response): AsyncGenerator<ServerEvent> {
  let fields = new Map<string, string>();
  for await (const line of readLines(response)) {
    const [, name, value] = /^(\w+): ?([^]*)$/.exec(line) ?? [];
    if (name !== undefined) fields.set(name, value!);
    if (line !== "") continue;
    const data = fields.get("data");
    if (data !== undefined) yield { type: fields.get("event") ?? "message", data, id: fields.get("id") };
    fields = new Map();
  }
}

async function* readLines({ body }: Response): AsyncGenerator<string> {
  // Not every browser can iterate over a stream.
  const reader = body!.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = chunk.value.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop()!;
      yield* lines;
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}
