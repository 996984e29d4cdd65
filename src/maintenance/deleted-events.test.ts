import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { workflowFile } from "../../test/support/driver-skills.ts";
import { openInstance } from "../../test/support/instance.ts";
import { storedBytes } from "../../test/support/stored-bytes.ts";

const open = () =>
  openInstance(
    {},
    {
      ...workflowFile("collect", [{ wait_for: { event: "paid", key: "{{order}}" } }]),
      "workflows/greet.yaml": "workflow: greet\non_event: joined\nsteps: [{ until: 2000-01-01T00:00 }]",
    },
  );

test("deleting a run erases the event that started or woke it, which still counts as delivered", async () => {
  const winch = open();
  await winch.run("collect", { order: "private-order" });
  const deliver = async () => [
    await winch.send("joined", { data: { name: "private-name" }, idempotencyKey: "1" }),
    await winch.send("paid", { key: "private-order", idempotencyKey: "2" }),
  ];
  const runs = (await deliver()).flatMap((sent) => sent.runs);
  await winch.send("paid", { key: "later", data: { amount: 5 } });
  expect(runs).toHaveLength(2);
  for (const { run_id } of runs) await winch.deleteRuns({ runId: run_id });
  expect(storedBytes(winch.settings.home)).not.toContain("private-");
  expect(await deliver()).toMatchObject(Array(2).fill({ duplicate: true, runs: [] }));
  await expect(winch.send("paid", { key: "other", idempotencyKey: "2" })).rejects.toThrow(
    "other key or payload",
  );
  expect((await winch.run("collect", { order: "later" })).output).toEqual({ amount: 5 });
});

test("of two different events that are sent at once with one idempotency key, one is refused", async () => {
  const winch = open();
  const sent = await Promise.allSettled(
    [1, 2].map((data) => winch.send("paid", { data, idempotencyKey: "1" })),
  );
  expect(sent.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});

test("an event that no run got goes by age, but not with one user's or another tenant's runs", async () => {
  const winch = open();
  await winch.send("paid", { key: "a", data: "private-card" });
  await sleep(2);
  for (const spared of [
    { olderThanDays: 1 },
    { olderThanDays: 0, user: "ann" },
    { olderThanDays: 0, tenant: "acme" },
  ])
    await winch.deleteRuns(spared);
  expect(storedBytes(winch.settings.home)).toContain("private-card");
  await winch.deleteRuns({ olderThanDays: 0 });
  expect(storedBytes(winch.settings.home)).not.toContain("private-card");
});

test("an API key in an event is gone from the store when the run that it started ends", async () => {
  const winch = open();
  const token = `ghp_${"Zq7".repeat(12)}`;
  expect((await winch.send("joined", { data: { token } })).runs).toMatchObject([{ status: "success" }]);
  expect(storedBytes(winch.settings.home)).not.toContain(token);
});
