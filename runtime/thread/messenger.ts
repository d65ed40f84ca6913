import { ToolError, type ToolContext } from "../tool/index.ts";
import { checkedName } from "./checks.ts";
import { currentRun } from "./current.ts";
import { checkPositive } from "./options.ts";
import type { ThreadRef } from "./records.ts";
import type { ThreadStore } from "./store.ts";

/** What the built-in `send_message` and `list_agents` tools call. */
export interface Messenger<Context = unknown> {
  /** Gives what the sending model reads. */
  send(message: { to: string; message: string }, ctx: ToolContext<Context>): Promise<string>;
  /** The agents that the sender may message. */
  list(ctx: ToolContext<Context>): Promise<{ name: string; description?: string | undefined }[]>;
}

export interface MessengerOptions<Context = unknown> {
  store: ThreadStore;
  /** Whose agents these are, and which of them is sending. In a thread's run, they default to the thread's. */
  owner?: string | undefined;
  from?: string | undefined;
  /** By default, an agent may message every other agent of its owner. */
  canMessage?:
    | ((route: { owner: string; from: string; to: string }, ctx: ToolContext<Context>) => boolean | Promise<boolean>)
    | undefined;
  /** Wakes the recipient, where no worker does. It may be called twice for a message. */
  notify?: ((recipient: ThreadRef & { agent: string }) => unknown) | undefined;
  /** The longest chain of messages between agents, each in answer to the one before. Default 8. */
  maxHops?: number | undefined;
  /** What `list_agents` says of each agent, by name. */
  descriptions?: Readonly<Record<string, string>> | undefined;
}

/** Carries messages between one owner's agents, through their threads. */
export function threadMessenger<Context = unknown>(options: MessengerOptions<Context>): Messenger<Context> {
  const { store, canMessage, notify, maxHops = 8 } = options;
  const descriptions = new Map(Object.entries(options.descriptions ?? {}));
  checkPositive({ maxHops });

  async function recipientsOf({ owner, from }: Identity, ctx: ToolContext<Context>): Promise<Map<string, string>> {
    const recipients = new Map<string, string>();
    for (const { agent, thread } of await store.storage.directory(owner)) {
      const isAllowed = agent !== from && (!canMessage || (await canMessage({ owner, from, to: agent }, ctx)));
      if (isAllowed) recipients.set(agent, thread);
    }
    return recipients;
  }

  return {
    async list(ctx) {
      const names = [...(await recipientsOf(identify(options), ctx)).keys()].sort();
      return names.map((name) => ({ name, description: descriptions.get(name) }));
    },

    async send({ to, message }, ctx) {
      const sender = identify(options);
      const { owner } = sender;
      const received = (currentRun()?.messages ?? []).flatMap(({ from }) => from ?? []);
      const hops = 1 + Math.max(0, ...received.map((from) => from.hops));
      if (hops > maxHops) throw new ToolError(`Not sent: agents have passed ${maxHops} messages in a row. Stop here.`);
      if (message.trim() === "") throw new ToolError("Not sent: the message is empty.");

      const recipients = await recipientsOf(sender, ctx);
      const oldest = recipients.get(to);
      if (!oldest) {
        const available = [...recipients.keys()].sort().join(", ") || "none";
        throw new ToolError(`Not sent: you cannot message ${JSON.stringify(to)} (available: ${available}).`);
      }
      const asker = received.findLast(({ agent }) => agent === to)?.thread;
      if (asker && !(await store.getThread({ owner, thread: asker }))) {
        throw new ToolError(`Not sent: the conversation in which ${to} asked has been deleted.`);
      }
      const thread = asker ?? oldest;
      const from = { agent: sender.from, thread: sender.thread, hops };
      // The call's id is the key, so a call that runs again after a crash sends nothing more.
      await store.send({ owner, thread, key: ctx.callId, content: message, from });
      await notify?.({ owner, thread, agent: to });
      return `Sent to ${to}. Any reply will arrive as a later message.`;
    },
  };
}

interface Identity {
  owner: string;
  from: string;
  thread: string | undefined;
}

function identify(options: Pick<MessengerOptions, "owner" | "from">): Identity {
  const thread = currentRun()?.thread;
  const { owner = thread?.owner, from = thread?.agent } = options;
  if (owner === undefined || from === undefined) {
    throw new TypeError(`threadMessenger: outside a thread's run, it needs "owner" and "from"`);
  }
  if (thread && owner !== thread.owner) throw new TypeError(`threadMessenger: "owner" is not the thread's owner`);
  return { owner: checkedName("owner", owner), from: checkedName("from", from), thread: thread?.id };
}
