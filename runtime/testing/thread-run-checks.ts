// Who may run a thread, and when.
import { equal, ok } from "./assert.ts";
import { awkwardText, eventOf, pendingCall, progress, refused, said, type ThreadChecks } from "./thread-probe.ts";

export const runChecks: ThreadChecks = {
  async "is due only while it has work and no runner"(probe) {
    const ref = await probe.create();
    equal([await probe.isDue(ref), await probe.tryClaim(ref)], [false, null]);
    const seq = await probe.send(ref, "first");
    equal(await probe.isDue(ref), true);
    const claim = await probe.claim(ref);
    equal([claim.token, claim.attempts, claim.progress, claim.isCancelled], [1, 1, null, false]);
    equal([await probe.isDue(ref), await probe.tryClaim(ref)], [false, null]);
    await probe.save(ref, claim, { status: "done", inbox: [{ seq, status: "done" }], leaseMs: 0 });
    equal([await probe.isDue(ref), await probe.tryClaim(ref)], [false, null]);
    equal(await probe.save(ref, claim, { status: "running" }), null);
  },

  async "admits one of many runners that race to start a run, or to take one over"(probe) {
    const ref = await probe.create();
    await probe.send(ref, "first");
    for (let round = 1; round <= 3; round++) {
      const claims = await Promise.all(Array.from({ length: 8 }, () => probe.tryClaim(ref)));
      const won = claims.filter((claim) => claim !== null);
      equal(
        won.map(({ token }) => token),
        [round],
      );
      await probe.save(ref, won[0]!, { leaseMs: 0 });
    }
    equal((await probe.store.runs(ref)).items.length, 1);
  },

  async "lets a lease run out, unless it is renewed"(probe) {
    const { ref, claim } = await probe.running();
    await probe.save(ref, claim, { leaseMs: 20, attempts: 4 });
    await new Promise((resolve) => setTimeout(resolve, 60));
    equal(await probe.isDue(ref), true);
    await probe.save(ref, claim, {});
    equal(await probe.tryClaim(ref), null);
    await probe.save(ref, claim, { leaseMs: 0 });
    const next = await probe.claim(ref);
    equal([next.run, next.attempts], [claim.run, 4]);
  },

  async "takes no write from a runner that has been replaced"(probe) {
    const { ref, claim: stale, seq } = await probe.running();
    const transcript = { kept: 0, added: [said("a"), said("b")] };
    await probe.save(ref, stale, { transcript, pending: [pendingCall("a")], leaseMs: 0 });
    const current = await probe.claim(ref);
    const before = await probe.snapshot(ref);
    const news = await probe.save(ref, stale, {
      leaseMs: 0,
      status: "done",
      progress,
      transcript: { kept: 0, added: [said("stale")] },
      inbox: [{ seq, status: "done" }],
      reply: { content: "stale" },
      events: [eventOf(stale, 1)],
      pending: [pendingCall("stale")],
    });
    equal([news, await probe.snapshot(ref), await probe.tryClaim(ref)], [null, before, null]);
    ok((await probe.save(ref, current, {})) !== null, "the new runner could not write");
  },

  async "tells a runner of queued messages, after its own change"(probe) {
    const { ref, claim } = await probe.running();
    const hasMail = async (change: object) => (await probe.save(ref, claim, change))?.hasMail;
    equal(await hasMail({}), false);
    const seq = await probe.send(ref, "second");
    equal(await hasMail({}), true);
    equal(await hasMail({ inbox: [{ seq, status: "started" }] }), false);
    equal(await hasMail({ inbox: [{ seq, status: "queued" }] }), true);
  },

  async "leaves a message that is sent as a run ends either to that runner or to its sender"(probe) {
    for (let round = 0; round < 20; round++) {
      const { ref, claim } = await probe.running();
      const [senderClaim, news] = await Promise.all([
        probe.send(ref, "second").then(() => probe.tryClaim(ref)),
        probe.save(ref, claim, { status: "done", leaseMs: 0 }),
      ]);
      ok(senderClaim !== null || news?.hasMail === true, "neither of them would answer the message");
    }
  },

  async "tells a runner, or the next, that its run is cancelled"(probe) {
    const { store } = probe;
    const { ref, claim } = await probe.running();
    equal(await store.cancel(ref), true);
    equal((await probe.save(ref, claim, { status: "cancelled" }))?.isCancelled, true);
    equal(await store.cancel(ref), false);
    await probe.send(ref, "second");
    equal((await probe.claim(ref)).isCancelled, false);

    const paused = await probe.paused();
    await store.cancel(paused);
    equal([await probe.isDue(paused), (await probe.claim(paused)).isCancelled], [true, true]);
  },

  async "wakes a paused run for a decision, and not for a message"(probe) {
    const { store } = probe;
    const ref = await probe.paused();
    await probe.send(ref, "second");
    equal([await probe.isDue(ref), await probe.tryClaim(ref)], [false, null]);
    const decision = { approved: true, by: "staff", reason: awkwardText };
    await store.decide({ ...ref, callId: "a", ...decision });
    equal(await probe.isDue(ref), true);
    const claim = await probe.claim(ref);
    equal((await store.runs(ref)).items[0]?.status, "running");

    // A decision that comes while the runner is pausing again must not be missed.
    await store.decide({ ...ref, callId: "b", approved: false });
    equal(
      (await store.storage.approvals(ref)).map((approval) => approval.decision),
      [decision, { approved: false }],
    );
    await probe.save(ref, claim, { status: "paused", pending: [pendingCall("b")], leaseMs: 0 });
    await probe.save(ref, await probe.claim(ref), { status: "paused", pending: [pendingCall("c")], leaseMs: 0 });
    equal([await probe.isDue(ref), (await store.storage.approvals(ref)).length], [false, 1]);
  },

  async "keeps the first decision on a call"(probe) {
    const { store } = probe;
    const ref = await probe.paused();
    const racing = [true, false, true, false].map((approved) => store.decide({ ...ref, callId: "a", approved }));
    const accepted = (await Promise.allSettled(racing)).filter((outcome) => outcome.status === "fulfilled");
    equal(accepted.length, 2);
    const { approved } = accepted[0]!.value;

    await probe.save(ref, await probe.claim(ref), { status: "done", pending: [] });
    equal(await store.decide({ ...ref, callId: "a", approved, by: "latecomer" }), { approved });
    await refused("conflict", store.decide({ ...ref, callId: "a", approved: !approved }));
    for (const callId of ["b", "never"]) await refused("not_found", store.decide({ ...ref, callId, approved }));
  },

  async "lists pending calls across owners, by metadata"(probe) {
    const { store, owner } = probe;
    const first = await probe.paused({ metadata: { tenant: owner, tier: 1 } });
    const second = await probe.paused({ owner: `${owner}-other`, metadata: { tenant: owner, tier: "1" } });
    await probe.paused({ metadata: { tenant: [owner] } });
    await store.decide({ ...first, callId: "a", approved: true });
    const page = await store.pendingAcrossOwners({ metadata: { tenant: owner }, limit: 2 });
    const rest = await store.pendingAcrossOwners({ metadata: { tenant: owner }, cursor: page.next });
    equal(
      [...page.items, ...rest.items].map(({ owner, thread, callId }) => ({ owner, thread, callId })),
      [
        { ...first, callId: "b" },
        { ...second, callId: "a" },
        { ...second, callId: "b" },
      ],
    );
    const { items } = await store.pendingAcrossOwners({ metadata: { tenant: owner, tier: 1 } });
    equal(items, await store.pending(first));
    equal([items[0]?.agent, items[0]?.metadata], ["support", { tenant: owner, tier: 1 }]);
  },
};
