import { expect, test } from "vitest";
import type { RunNotice } from "../../src/index.ts";
import { openCollector } from "../support/collector.ts";
import { workflowFile } from "../support/driver-skills.ts";
import { eventually, newDatabase, openNode } from "./support.ts";

test("Temporal's own timers end a sleep and a time-out with no ticker, which later tells the application", async () => {
  const url = await newDatabase();
  const { env, spans } = await openCollector();
  const worker = openNode(url, { env });
  await worker.startWorker({ slots: 4, graceSeconds: 0 });
  const told: RunNotice[] = [];
  const steps = [{ sleep: "3s" }, { wait_for: { event: "payment", timeout: "3s" } }];
  const winch = openNode(url, { env, onRunStop: (notice) => told.push(notice) }, workflowFile("flow", steps));
  const { run_id } = await winch.run("flow");
  await eventually(async () => expect((await winch.getRun(run_id)).error?.code).toBe("WAIT_TIMEOUT"));
  expect((await winch.tick()).runs).toEqual([]);
  const stops = [];
  for await (const { type } of winch.events(run_id))
    if (/^run_(waiting|finished)/.test(type)) stops.push(type);
  expect(told.map(({ type }) => type.replace(".", "_")).sort()).toEqual(stops.sort());

  await Promise.all([winch.close(), worker.close()]);
  const roots = spans().filter(({ parentSpanId }) => !parentSpanId);
  const statuses = roots.map(({ attributes }) => attributes["skillwinch.run.status"]);
  expect(statuses.sort()).toEqual(["error", "waiting", "waiting"]);
});
