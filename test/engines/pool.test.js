import { once } from "node:events";
import { expect, it } from "vitest";
import { Pool } from "../../src/engines/pool.ts";

function launcher() {
  const started = [];
  async function start(plan) {
    const server = { plan, alive: true, stop: async () => Object.assign(server, { alive: false }) };
    started.push(server);
    if (plan === "broken") throw new Error("it does not start");
    return server;
  }
  const plansOf = (servers) => servers.map(({ plan }) => plan);
  return {
    start,
    starts: () => plansOf(started),
    living: () => plansOf(started.filter(({ alive }) => alive)),
  };
}

const serverOf = (slot) => slot.server();
const runAll = (lease, plans) => Promise.allSettled(plans.map((plan) => lease.run(plan, serverOf)));

it("starts one server for each plan, and keeps no more than its limits allow", async () => {
  const program = launcher();
  await runAll(new Pool({ jobs: 1, spare: 1 }).lease(program), ["a", "b", "a", "c", "b", "a"]);
  expect([program.starts(), program.living()]).toEqual([
    ["a", "b", "c"],
    ["b", "c"],
  ]);
});

it.each([
  [3, 1],
  [4, 2],
])("for %i cases of one plan, starts %i of its servers", async (cases, servers) => {
  const program = launcher();
  await runAll(new Pool({ jobs: 2, worthAnotherServer: 3 }).lease(program), Array(cases).fill("a"));
  expect(program.starts()).toHaveLength(servers);
});

function leaseOne() {
  const program = launcher();
  return { program, lease: new Pool({ jobs: 1 }).lease(program) };
}

it("starts a server again that has died, but not one that failed to start", async () => {
  const { program, lease } = leaseOne();
  await lease.run("a", async (slot) => (await slot.server()).stop());
  const outcomes = await runAll(lease, ["a", "broken", "broken"]);
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "rejected"]);
  expect(program.starts()).toEqual(["a", "a", "broken"]);
});

it("gives a case a server of its own only until it ends, and keeps that for a case with an equal plan", async () => {
  const { program, lease } = leaseOne();
  const onOwn = (lag) => lease.run("a", (slot) => slot.replan({ lag }).then(() => slot.server()));
  const servers = [await onOwn(1), await lease.run("a", serverOf), await onOwn(1), await onOwn(2)];
  expect(servers.map(({ plan }) => plan)).toEqual([{ lag: 1 }, "a", { lag: 1 }, { lag: 2 }]);
  expect(program.starts()).toEqual([{ lag: 1 }, "a", { lag: 2 }]);
  expect(program.living()).toEqual(["a", { lag: 2 }]);
  await lease.close();
  expect(program.living()).toEqual([]);
});

it("ends shared servers with their last user, and starts none for a case that comes after that", async () => {
  const [program, pool] = [launcher(), new Pool({ jobs: 1 })];
  const [first, second] = [pool.lease(program), pool.lease(program)];
  await Promise.all([first, second].map((lease) => runAll(lease, ["a"])));
  await first.close();
  expect(program.living()).toEqual(["a"]);
  await second.close();
  await expect(second.run("a", serverOf)).rejects.toThrow("the run was stopped");
  expect([program.starts(), program.living()]).toEqual([["a"], []]);
});

it("when one program is closed, ends its start and its waiting cases, and nothing of another's", async () => {
  const [other, pool] = [launcher(), new Pool({ jobs: 1, spare: 1 })];
  await runAll(pool.lease(other), ["a"]);
  const slow = pool.lease({
    async start(_, signal) {
      const aborted = once(signal, "abort");
      queueMicrotask(() => slow.close());
      await aborted;
      throw new Error("it was ended");
    },
  });
  const outcomes = await runAll(slow, ["a", "b"]);
  expect(outcomes.map(({ reason }) => reason.message)).toEqual(["it was ended", "the run was stopped"]);
  expect(other.living()).toEqual(["a"]);
});
