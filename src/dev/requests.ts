// All that the page may ask for. It picks among what the project and the command line offer, and names no path or URL.
import { z } from "zod";
import type { Values } from "./protocol.ts";

const values = z.record(z.string(), z.unknown()) as z.ZodType<Values>;
const item = { id: z.string() };
const identity = { caller: values, role: z.string() };
const chat = { chat: z.string() };
const decision = z.strictObject({ callId: z.string(), approved: z.boolean(), reason: z.string() });

export const requests = {
  render: z.strictObject({ ...item, input: values }),
  schemas: z.strictObject(item),
  code: z.strictObject(item),
  call: z.strictObject({ ...item, ...identity, input: values }),
  request: z.strictObject({ ...item, ...identity, input: values }),
  reset: z.strictObject({}),
  start: z.strictObject({ ...item, ...identity, input: values, model: z.string() }),
  turn: z.strictObject({ ...chat, message: z.string().optional(), decision: decision.optional() }),
  answer: z.strictObject({ ...chat, result: z.string() }),
  save: z.strictObject({ ...chat, name: z.string() }),
};

export type Requests = { [Name in keyof typeof requests]: z.infer<(typeof requests)[Name]> };
