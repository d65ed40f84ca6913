import { useEffect, useState } from "preact/hooks";
import type { Answers, Outline, Update } from "../protocol.ts";
import type { Requests } from "../requests.ts";

async function post(name: keyof Requests, body: unknown, signal: AbortSignal | null = null): Promise<Response> {
  const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body), signal };
  const response = await fetch(`/api/${name}`, init).catch(() => {
    throw new Error("af dev does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error(((await response.json()) as { message: string }).message);
  return response;
}

export async function ask<Name extends keyof Answers>(name: Name, body: Requests[Name]): Promise<Answers[Name]> {
  return (await post(name, body)).json();
}

export async function takeTurn(body: Requests["turn"], signal: AbortSignal, apply: (update: Update) => void) {
  const reader = (await post("turn", body, signal)).body!.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    for (const line of lines) apply(JSON.parse(line));
  }
}

export interface Outcome<Value> {
  value?: Value | undefined;
  error?: string;
  isBusy?: boolean;
}

/** Asks again when the question or the project changes. The last answer stays until there is a better one. */
export function useAnswer<Name extends keyof Answers>(name: Name, body: Requests[Name], revision: number) {
  const [outcome, setOutcome] = useState<Outcome<Answers[Name]>>({});
  useEffect(() => {
    let isCurrent = true;
    ask(name, body).then(
      (value) => isCurrent && setOutcome({ value }),
      (error: Error) => isCurrent && setOutcome(({ value }) => ({ value, error: error.message })),
    );
    return () => void (isCurrent = false);
  }, [name, JSON.stringify(body), revision]);
  return outcome;
}

/** A request that a person sets off. */
export function useAction<Name extends keyof Answers>(name: Name) {
  const [outcome, setOutcome] = useState<Outcome<Answers[Name]>>({});
  async function run(body: Requests[Name]): Promise<void> {
    if (outcome.isBusy) return;
    setOutcome({ value: outcome.value, isBusy: true });
    try {
      setOutcome({ value: await ask(name, body) });
    } catch (error) {
      setOutcome({ error: (error as Error).message });
    }
  }
  return [outcome, run] as const;
}

/** A hidden tab lets go of its stream, since a browser keeps only six open to one server. */
export function useOutline(): { outline: Outline | undefined; isLive: boolean } {
  const [outline, setOutline] = useState<Outline | undefined>(undefined);
  const [isLive, setLive] = useState(true);
  useEffect(() => {
    let events: EventSource | undefined;
    function follow(): void {
      events?.close();
      if (document.hidden) return;
      events = new EventSource("/api/outline");
      events.onerror = () => setLive(false);
      events.onmessage = ({ data }) => {
        setOutline(JSON.parse(data));
        setLive(true);
      };
    }
    follow();
    document.addEventListener("visibilitychange", follow);
  }, []);
  return { outline, isLive };
}
