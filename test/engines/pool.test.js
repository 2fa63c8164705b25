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

const runAll = (pool, program, plans) =>
  Promise.allSettled(plans.map((plan) => pool.run(program, plan, (slot) => slot.server())));

it("starts one server for each plan, and keeps no more than its limits allow", async () => {
  const program = launcher();
  await runAll(new Pool({ jobs: 1, spare: 1 }), program, ["a", "b", "a", "c", "b", "a"]);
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
  await runAll(new Pool({ jobs: 2, worthAnotherServer: 3 }), program, Array(cases).fill("a"));
  expect(program.starts()).toHaveLength(servers);
});

it("starts a server again that has died, but not one that failed to start", async () => {
  const [program, pool] = [launcher(), new Pool({ jobs: 1 })];
  await pool.run(program, "a", async (slot) => (await slot.server()).stop());
  const outcomes = await runAll(pool, program, ["a", "broken", "broken"]);
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "rejected"]);
  expect(program.starts()).toEqual(["a", "a", "broken"]);
});

it("gives a case a server of its own only until it ends", async () => {
  const [program, pool] = [launcher(), new Pool({ jobs: 1 })];
  const own = await pool.run(program, "a", (slot) => slot.replan("larger").then(() => slot.server()));
  const next = await pool.run(program, "a", (slot) => slot.server());
  expect([own.plan, next.plan, program.living()]).toEqual(["larger", "a", ["a"]]);
});

it("when one program is closed, ends its start and its waiting cases, and nothing of another's", async () => {
  const [other, pool] = [launcher(), new Pool({ jobs: 1, spare: 1 })];
  await runAll(pool, other, ["a"]);
  const slow = {
    async start(_, signal) {
      const aborted = once(signal, "abort");
      queueMicrotask(() => pool.close(slow));
      await aborted;
      throw new Error("it was ended");
    },
  };
  const outcomes = await runAll(pool, slow, ["a", "b"]);
  expect(outcomes.map(({ reason }) => reason.message)).toEqual(["it was ended", "the run was stopped"]);
  expect(other.living()).toEqual(["a"]);
});
