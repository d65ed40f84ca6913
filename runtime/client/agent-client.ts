import type { Ask, ClientEvent, ClientResult } from "../http/index.ts";
import { Connection, type Call, type CallOptions, type ClientOptions } from "./connection.ts";
import { ResponseError } from "./errors.ts";
import { readEvents } from "./events.ts";

type Paused = Extract<ClientResult, { status: "paused" }>;
type Answered<Output> = Extract<
  ClientResult<Output>,
  [Output] extends [undefined] ? { answer: string } : { output: unknown }
>;

/** The `answer`, or the `output` of an agent that has one; or the calls that wait for a decision. */
export type AgentResult<Output> = (Answered<Output> & { status: "done" }) | Paused;

export type AgentStreamEvent<Output> =
  Exclude<ClientEvent, { type: "done" }> | ({ type: "done" } & AgentResult<Output>);

/** A new message or decisions, with the values of the path's `{parameters}` if it has any. */
export type AgentRequest<Param extends string> = Ask &
  ([Param] extends [never] ? { params?: undefined } : { params: Record<Param, string | number> });

export interface AgentCallOptions extends CallOptions {
  /** The `Idempotency-Key`, by which a thread takes a repeated message only once. */
  key?: string | undefined;
}

/** How long to wait before each attempt to take up a broken stream. */
const reconnectDelaysMs = [0, 500, 2000, 5000];

/** The base of every generated `<Name>AgentClient`. */
export class AgentClient<Output = undefined, Param extends string = never> {
  readonly #connection: Connection;
  readonly #address: Pick<Call, "method" | "path">;

  constructor(address: Pick<Call, "method" | "path">, options?: ClientOptions) {
    this.#address = address;
    this.#connection = new Connection(options);
  }

  async send(request: AgentRequest<Param>, options: AgentCallOptions = {}): Promise<AgentResult<Output>> {
    const response = await this.#post(request, options, { accept: "application/json" });
    return { status: "done", ...((await response.json()) as object) } as AgentResult<Output>;
  }

  /** The run's events, ending with `done`. A stream that breaks is taken up again where the server can resume it. */
  async *stream(
    request: AgentRequest<Param>,
    options: AgentCallOptions = {},
  ): AsyncGenerator<AgentStreamEvent<Output>, void> {
    let lastId: string | undefined;
    let hasRunFailed = false;
    for (let attempts = 0; ; attempts++) {
      try {
        const headers = { accept: "text/event-stream", ...(lastId && { "last-event-id": lastId }) };
        for await (const { type, data, id } of readEvents(await this.#post(request, options, headers))) {
          hasRunFailed = type === "error";
          if (hasRunFailed) throw new ResponseError(500, data);
          if (id) [lastId, attempts] = [id, 0];
          yield { type, ...(type === "done" && { status: "done" }), ...JSON.parse(data) };
          if (type === "done") return;
        }
        throw new Error("the stream ended before the run was done");
      } catch (error) {
        const delayMs = reconnectDelaysMs[attempts];
        const isFinal = hasRunFailed || (error instanceof ResponseError && error.status < 500);
        if (!lastId || delayMs === undefined || isFinal || options.signal?.aborted) throw error;
        await new Promise((resolve) => setTimeout(resolve, delayMs));
      }
    }
  }

  #post(request: AgentRequest<Param>, options: AgentCallOptions, own: Record<string, string>): Promise<Response> {
    const { params, ...body } = request as Ask & Pick<Call, "params">;
    const { key, signal } = options;
    const headers = { ...options.headers, ...(key && { "idempotency-key": key }), ...own };
    return this.#connection.send({ ...this.#address, params, body }, { signal, headers });
  }
}
