// What a store keeps, and who can see it.
import type { Message } from "../agent/index.ts";
import { equal, ok } from "./assert.ts";
import { awkwardText, eventOf, pendingCall, progress, refused, said, type ThreadChecks } from "./thread-probe.ts";

const native = { provider: "p", model: "m", data: { signature: awkwardText, z: 1, a: [1e21, 0.1, null] } };
const conversation: Message[] = [
  { role: "user", content: [{ type: "image", source: { type: "base64", mediaType: "image/png", data: "AAEC" } }] },
  {
    role: "assistant",
    content: [
      { type: "thinking", text: awkwardText, native },
      { type: "tool_call", id: "1", name: "look", arguments: '{ "b":1,  "a":' },
    ],
  },
  { role: "tool", content: [{ type: "tool_result", id: "1", name: "look", content: awkwardText, isError: true }] },
];

export const recordChecks: ThreadChecks = {
  async "keeps a thread with its metadata"(probe) {
    const metadata = { tenant: "é😀", nested: { list: [1, null, true] } };
    const ref = await probe.create({ metadata });
    const { id, owner, agent, lastEvent, createdAt, ...rest } = (await probe.store.getThread(ref))!;
    equal([id, owner, agent, lastEvent, rest.metadata], [ref.thread, probe.owner, "support", 0, metadata]);
    ok(/^\d{4}-.*Z$/.test(createdAt), `createdAt is not ISO 8601 in UTC: ${createdAt}`);
    equal(await probe.snapshot(ref), [[], ...Array(3).fill({ items: [], next: null }), [], []]);
  },

  async "lists an owner's threads newest first, in pages and by agent"(probe) {
    const { store, owner } = probe;
    const ids = [];
    for (const agent of ["a", "b", "a"]) ids.push((await probe.create({ agent })).thread);
    await probe.create({ owner: `${owner}-other`, agent: "c" });
    const first = await store.listThreads({ owner, limit: 2 });
    await store.deleteThread({ owner, thread: ids[1]! });
    const second = await store.listThreads({ owner, limit: 2, cursor: first.next });
    const idsOf = (threads: { id: string }[]) => threads.map(({ id }) => id);
    equal([idsOf(first.items), idsOf(second.items), second.next], [[ids[2], ids[1]], [ids[0]], null]);
    equal((await store.listThreads({ owner, agent: "b" })).items, []);
    equal(idsOf((await store.listThreads({ owner, agent: "a" })).items), [ids[2], ids[0]]);
    equal(await store.storage.directory(owner), [{ agent: "a", thread: ids[0] }]);
  },

  async "accepts each key once, even from senders that race"(probe) {
    const { store } = probe;
    const [ref, other] = [await probe.create(), await probe.create()];
    const sent = await Promise.all(Array.from({ length: 8 }, () => store.send({ ...ref, key: "k", content: "Hi" })));
    equal([sent.filter(({ isDuplicate }) => !isDuplicate).length, new Set(sent.map(({ seq }) => seq)).size], [1, 1]);
    await store.send({ ...ref, key: "k", content: "Changed" });
    equal(
      (await store.inbox(ref)).items.map(({ content }) => content),
      ["Hi"],
    );
    equal((await store.send({ ...other, key: "k", content: "Hi" })).isDuplicate, false);
  },

  async "gives back every value exactly"(probe) {
    const { store } = probe;
    const ref = await probe.create();
    const from = { agent: "billing", thread: ref.thread, hops: 2 };
    const message = { key: `'"\\😀`, content: awkwardText, metadata: { note: awkwardText }, from };
    await store.send({ ...ref, ...message });
    const [queued] = (await store.inbox(ref)).items;
    equal(queued, { ...queued, ...message, status: "queued", run: null });

    const claim = await probe.claim(ref);
    const [events, reply] = [[eventOf(claim, 1)], { content: awkwardText, output: { a: awkwardText } }];
    const transcript = { kept: 0, added: conversation };
    await probe.save(ref, claim, { transcript, events, reply, progress, pending: [pendingCall("a")], leaseMs: 0 });
    equal(await store.transcript(ref), conversation);
    equal(await store.events(ref), events);
    const [entry] = (await store.history(ref)).items;
    equal(entry, { ...entry, ...reply, role: "assistant" });
    const [call] = await store.pending(ref);
    equal(call, { ...call, ...pendingCall("a") });
    const next = await probe.claim(ref);
    equal([next.progress, next.transcript, next.thread], [progress, conversation, await store.getThread(ref)]);
    equal(next.queued, [{ ...queued, createdAt: next.queued[0]?.createdAt }]);
  },

  async "appends to a transcript, rewrites it, and leaves it alone"(probe) {
    const { ref, claim } = await probe.running();
    const steps: [kept: number, added: string, expected: string][] = [
      [0, "abc", "abc"],
      [3, "d", "abcd"],
      [1, "x", "ax"],
      [1, "", "a"],
      [0, "yz", "yz"],
    ];
    for (const [kept, added, expected] of steps) {
      await probe.save(ref, claim, { transcript: { kept, added: [...added].map(said) } });
      await probe.save(ref, claim, {});
      equal(await probe.store.transcript(ref), [...expected].map(said));
    }
  },

  async "pages a history that has users' messages and replies, and no agent's message"(probe) {
    const { store } = probe;
    const { ref, claim } = await probe.running();
    await store.send({ ...ref, key: "private", content: "private", from: { agent: "billing", hops: 1 } });
    await probe.save(ref, claim, { reply: { content: "answer" }, transcript: { kept: 0, added: [] } });
    await probe.send(ref, "second");
    const latest = await store.history({ ...ref, limit: 2 });
    const earlier = await store.history({ ...ref, limit: 2, cursor: latest.next });
    equal(
      [...earlier.items, ...latest.items].map(({ role, content, status }) => `${role} ${content} ${status}`),
      ["user first started", "assistant answer done", "user second queued"],
    );
    equal(earlier.next, null);
  },

  async "lists the inbox in order, by status"(probe) {
    const { ref, claim } = await probe.running();
    for (const key of ["z", "a", "m"]) await probe.send(ref, key);
    const first = await probe.store.inbox({ ...ref, status: "queued", limit: 2 });
    const second = await probe.store.inbox({ ...ref, status: "queued", cursor: first.next });
    equal(
      [...first.items, ...second.items].map(({ key }) => key),
      ["z", "a", "m"],
    );
    const started = await probe.store.inbox({ ...ref, status: "started" });
    equal(
      started.items.map(({ key, run }) => [key, run]),
      [["first", claim.run]],
    );
  },

  async "records runs, and events across them"(probe) {
    const { store } = probe;
    const { ref, claim: first } = await probe.running();
    await probe.save(ref, first, { events: [eventOf(first, 1), eventOf(first, 2)], progress });
    await probe.save(ref, first, { status: "failed", leaseMs: 0 });
    await probe.send(ref, "second");
    const second = await probe.claim(ref);
    await probe.save(ref, second, { events: [eventOf(second, 3)] });
    equal(await store.events({ ...ref, after: 1, limit: 1 }), [eventOf(first, 2)]);
    equal(await store.events({ ...ref, run: second.run }), [eventOf(second, 3)]);
    equal((await store.getThread(ref))?.lastEvent, 3);
    const latest = await store.runs({ ...ref, limit: 1 });
    const runs = [...latest.items, ...(await store.runs({ ...ref, cursor: latest.next })).items];
    equal(
      runs.map(({ id, status, turns, endedAt }) => [id, status, turns, endedAt !== null]),
      [
        [second.run, "running", 0, false],
        [first.run, "failed", 2, true],
      ],
    );
  },

  async "hides a thread from every other owner"(probe) {
    const { store } = probe;
    const { ref, claim } = await probe.running();
    const change = { transcript: { kept: 0, added: [said("a")] }, events: [eventOf(claim, 1)], leaseMs: 0 };
    await probe.save(ref, claim, { ...change, pending: [pendingCall("a")] });
    const before = await probe.snapshot(ref);
    const other = { ...ref, owner: probe.owner.toUpperCase() };
    for (const method of ["transcript", "inbox", "history", "runs", "events", "pending", "cancel"] as const) {
      await refused("not_found", store[method](other));
    }
    for (const key of ["first", "new"]) await refused("not_found", probe.send(other, key));
    await refused("not_found", store.decide({ ...other, callId: "a", approved: true }));
    equal([await store.getThread(other), await store.deleteThread(other)], [null, false]);
    equal([await probe.tryClaim(other), await probe.save(other, claim, { status: "done" })], [null, null]);
    equal(await probe.snapshot(ref), before);
    equal((await probe.claim(ref)).isCancelled, false);
  },

  async "deletes a thread with all that is in it"(probe) {
    const { store, owner } = probe;
    const ref = await probe.paused({ metadata: { owner } });
    await store.decide({ ...ref, callId: "a", approved: true });
    const claim = await probe.claim(ref, 0);
    equal([await store.deleteThread(ref), await store.deleteThread(ref)], [true, false]);
    await refused("not_found", store.transcript(ref));
    equal([await probe.save(ref, claim, {}), await probe.isDue(ref)], [null, false]);
    equal((await store.pendingAcrossOwners({ metadata: { owner } })).items, []);
  },
};
